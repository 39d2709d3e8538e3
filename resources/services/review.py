"""Approving and returning versions that wait for review."""

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.actors import Actor, active_user, require, require_system
from accounts.models import Permission
from accounts.selectors.staff import holders_of
from portal.core import audit
from portal.core.errors import Conflict, Invalid
from portal.core.models import SiteSettings
from portal.core.validation import validate
from resources.models import Version
from resources.models.review import Decision
from resources.selectors.review import get_waiting, waiting_versions
from resources.services.changes import announce_change, lock_resources
from resources.services.editing import publish
from resources.services.notifications import notify

APPROVED = gettext_noop("“%(title)s” was approved.")
RETURNED = gettext_noop("“%(title)s” was returned to you with a note.")


@transaction.atomic
def decide(
    *, actor: Actor, resource_id: int, number: int, approve: bool, note: str = "", **scores: int
) -> Decision:
    """`number` is the version that the reviewer read; `scores` are 1 to 5 for each of `Decision.CRITERIA`."""
    require(actor, Permission.REVIEW)
    lock_resources([resource_id])
    version = get_waiting(actor, resource_id)
    resource = version.resource
    if version.number != number:
        message = _("Version %(number)d was saved while you were reviewing. Read it, then decide again.")
        raise Conflict(message % {"number": version.number})
    decision = Decision(version=version, reviewer=active_user(actor), note=note.strip(), **scores)
    validate(decision, exclude=["version", "reviewer"])
    if not approve and not decision.note:
        raise Invalid(_("Tell the author what to change."), field="note")
    decision.save()
    if approve:
        publish(resource, version)
    else:
        version.state = Version.State.RETURNED
        version.save(update_fields=["state"])
        announce_change([resource_id])
    notify(
        filter(None, [version.author_id, resource.owner_id]),
        APPROVED if approve else RETURNED,
        resource=resource,
        link=reverse("teaching:decisions", args=[resource_id]),
    )
    audit.record(actor, "version.approved" if approve else "version.returned", resource, version=number)
    return decision


def publish_waiting(*, actor: Actor) -> None:
    """With review off, what waits is published, as it would be if it were saved now. What was returned is not."""
    require_system(actor)
    pending = Version.objects.filter(state=Version.State.PENDING)
    for resource_id in list(pending.values_list("resource", flat=True)):
        with transaction.atomic():
            if SiteSettings.current().review_required:
                return
            lock_resources([resource_id])
            if version := pending.filter(resource=resource_id).first():
                publish(version.resource, version)
                audit.record(actor, "version.published_unreviewed", version.resource, version=version.number)


def call_reviewers(*, actor: Actor) -> None:
    """Tell each reviewer for whom something is waiting."""
    require_system(actor)
    for reviewer in holders_of(Permission.REVIEW):
        if waiting_versions(reviewer).exists():
            message = gettext_noop("Resources are waiting for your review.")
            notify([reviewer.pk], message, link=reverse("teaching:review_queue"))
