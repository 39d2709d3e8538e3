"""Reporting a resource or a written review, and what moderators do about it."""

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.actors import Actor, active_user, require
from accounts.models import Permission
from accounts.selectors.staff import holders_of
from portal.core import audit
from portal.core.errors import Conflict, Forbidden, Invalid, NotFound, TooFast
from portal.core.rates import limit_rate
from portal.core.validation import validate
from resources.models import Resource
from resources.models.review import Report
from resources.selectors.reports import get_report, get_written_review, open_reports, takedowns
from resources.selectors.resources import get_resource
from resources.services.changes import announce_change, lock_resources
from resources.services.notifications import notify

REPORTS_AN_HOUR = 10
# Visitors can change their address, so what they can pile on one resource is limited too.
MOST_OPEN_FROM_VISITORS = 20

State = Report.State
ANSWERS = {
    State.DISMISSED: gettext_noop("A moderator read your report on “%(title)s” and left it as it is."),
    State.OWNER_TOLD: gettext_noop(
        "A moderator has asked the owner of “%(title)s” to look at what you reported."
    ),
    State.TAKEN_DOWN: gettext_noop("“%(title)s”, which you reported, was taken down."),
    State.REVIEW_REMOVED: gettext_noop("The review of “%(title)s” that you reported was removed."),
}
TO_EDITORS = {
    State.OWNER_TOLD: gettext_noop("A moderator has a note for you about “%(title)s”."),
    State.TAKEN_DOWN: gettext_noop("A moderator has taken “%(title)s” down."),
}


@transaction.atomic
def send_report(
    *,
    actor: Actor,
    resource_id: int,
    reason: str,
    details: str = "",
    review_by: int | None = None,
    address: str = "",
) -> Report:
    """About the resource, or about the review that the user `review_by` wrote. A visitor is known by `address`."""
    resource, user = get_resource(actor, resource_id), active_user(actor)
    review = get_written_review(actor, resource, review_by) if review_by else None
    earlier = resource.reports.filter(state=State.OPEN, reporter=user, quoted=review_by)
    report = (earlier.first() if user else None) or Report(
        resource=resource, reporter=user, quoted_id=review_by
    )
    report.reason, report.details, report.quote = reason, details.strip(), review.comment if review else ""
    validate(report, exclude=["resource", "reporter", "quoted"])
    if reason == Report.Reason.OTHER and not report.details:
        raise Invalid(_("Say in a few words what is wrong."), field="details")
    limit_rate("report", user.pk if user else f"at {address}", most=REPORTS_AN_HOUR, seconds=3600)
    if not user and earlier.count() >= MOST_OPEN_FROM_VISITORS:
        raise TooFast(_("Many reports about this are already waiting for a moderator."))
    report.save()
    moderators = holders_of(Permission.MODERATE).values_list("pk", flat=True)
    notify(moderators, gettext_noop("Reports are waiting for a moderator."), link=reverse("teaching:reports"))
    return report


@transaction.atomic
def settle_report(*, actor: Actor, report_id: int, outcome: str, note: str = "") -> Report:
    """Taking a resource down, or removing a review, also settles the other open reports about it."""
    lock_resources([get_report(actor, report_id).resource_id])
    report = get_report(actor, report_id)
    resource = report.resource
    if report.state != State.OPEN:
        raise Conflict(_("Another moderator has just dealt with this report."))
    fitting = [State.REVIEW_REMOVED] if report.quoted_id else list(TO_EDITORS)
    if outcome not in [State.DISMISSED, *fitting]:
        raise Invalid(_("That cannot be done about this kind of report."), field="outcome")
    state, report.note = State(outcome), note.strip()
    validate(report, exclude=["resource", "reporter", "quoted"])
    if state in TO_EDITORS and not report.note:
        raise Invalid(_("Write a note, so that the owner knows what to change."), field="note")

    settled = resource.reports.filter(state=State.OPEN, quoted=report.quoted_id)
    if state == State.TAKEN_DOWN:
        _set_taken_down(resource, True)
    elif report.quoted_id and state == State.REVIEW_REMOVED:
        _erase_review(resource, report.quoted_id)
    else:
        settled = settled.filter(pk=report_id)
    if state in TO_EDITORS:
        notify(_editors(resource), TO_EDITORS[state], resource=resource)
    _close(actor, resource, settled, state, report.note)
    audit.record(actor, f"report.{state}", resource, report=report_id, note=report.note)
    return get_report(actor, report_id)


@transaction.atomic
def lift_takedown(*, actor: Actor, resource_id: int) -> Resource:
    """Its audience sees it again."""
    lock_resources([resource_id])
    if not (report := takedowns(actor).filter(resource=resource_id).first()):
        raise NotFound(_("This resource is not taken down."))
    resource = report.resource
    _set_taken_down(resource, False)
    notify(_editors(resource), gettext_noop("A moderator has put “%(title)s” back."), resource=resource)
    audit.record(actor, "resource.put_back", resource)
    return resource


@transaction.atomic
def remove_review(*, actor: Actor, resource_id: int, user_id: int) -> None:
    """Without waiting for a report. It goes on record as the moderator's own."""
    require(actor, Permission.MODERATE)
    resource = get_resource(actor, resource_id)
    report = resource.reports.create(
        reporter=active_user(actor),
        reason=Report.Reason.ABUSIVE,
        quoted_id=user_id,
        quote=get_written_review(actor, resource, user_id).comment,
    )
    if not open_reports(actor).filter(pk=report.pk).exists():
        raise Forbidden(
            _("This is your own resource or review. Report it, and another moderator will decide.")
        )
    settle_report(actor=actor, report_id=report.pk, outcome=State.REVIEW_REMOVED)


def _set_taken_down(resource: Resource, is_down: bool) -> None:
    resource.is_taken_down = is_down
    resource.save(update_fields=["is_taken_down"])
    announce_change([resource.pk])


def _erase_review(resource: Resource, user_id: int) -> None:
    if resource.ratings.filter(user=user_id).exclude(comment="").update(comment=""):
        message = gettext_noop("A moderator removed your review of “%(title)s”. Your stars still count.")
        notify([user_id], message, resource=resource)


def _close(actor: Actor, resource: Resource, reports: QuerySet[Report], state: State, note: str) -> None:
    moderator = active_user(actor)
    reporters = set(reports.values_list("reporter", flat=True)) - {moderator.pk if moderator else None}
    if state == State.TAKEN_DOWN:  # They can no longer open it, so a notification tied to it would not show.
        notify(filter(None, reporters), ANSWERS[state], title=resource.title)
    else:
        notify(filter(None, reporters), ANSWERS[state], resource=resource)
    reports.update(state=state, note=note, moderator=moderator, settled_at=timezone.now())


def _editors(resource: Resource) -> list[int]:
    co_editors = resource.shares.filter(can_edit=True).values_list("user", flat=True)
    return [pk for pk in (resource.owner_id, *co_editors) if pk]
