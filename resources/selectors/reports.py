"""Readers' reports, for moderators. An owner learns the moderator's note, but never who reported."""

from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from accounts.actors import Actor, active_user, can, require
from accounts.models import Permission
from portal.core.errors import NotFound
from resources.models import Rating, Resource, ResourceQuerySet, StoredFile
from resources.models.review import Report
from resources.selectors.ratings import reviews_of
from resources.selectors.resources import get_editable


def reports(actor: Actor) -> QuerySet[Report]:
    """Newest first. Only an admin gets those about their own resources or reviews."""
    require(actor, Permission.MODERATE)
    found = Report.objects.select_related("resource__owner", "reporter", "quoted", "moderator").order_by(
        "-pk"
    )
    if can(actor, Permission.MANAGE_RESOURCES):
        return found
    return found.exclude(resource__in=Resource.objects.edited_by(actor)).exclude(quoted=active_user(actor))


def open_reports(actor: Actor) -> QuerySet[Report]:
    """Oldest first. One about a resource in the trash waits until that is restored."""
    return reports(actor).filter(state=Report.State.OPEN, resource__trashed_at=None).order_by("pk")


def settled_reports(actor: Actor) -> QuerySet[Report]:
    return reports(actor).exclude(state=Report.State.OPEN).order_by("-settled_at", "-pk")


def takedowns(actor: Actor) -> QuerySet[Report]:
    """For each resource that is down, the report that took it down."""
    down = Report.objects.filter(state=Report.State.TAKEN_DOWN, resource__is_taken_down=True)
    return settled_reports(actor).filter(
        pk__in=down.values("resource").annotate(last=Max("pk")).values("last")
    )


def taken_down_with(actor: Actor, file: StoredFile) -> ResourceQuerySet:
    """The actor's own resources that are down and have held these bytes. Other people's would be a leak."""
    return Resource.objects.edited_by(actor).filter(is_taken_down=True, versions__file__sha256=file.sha256)


LISTS = {"open": open_reports, "down": takedowns, "settled": settled_reports}


def get_report(actor: Actor, report_id: int) -> Report:
    if report := reports(actor).filter(pk=report_id).first():
        return report
    raise NotFound(_("There is no such report."))


def get_written_review(actor: Actor, resource: Resource, user_id: int) -> Rating:
    if review := reviews_of(actor, resource).filter(user=user_id).first():
        return review
    raise NotFound(_("This review is no longer there."))


def moderators_notes(actor: Actor, resource_id: int) -> QuerySet:
    """What moderators have written to its editors, newest first."""
    told = get_editable(actor, resource_id).reports.filter(
        state__in=[Report.State.OWNER_TOLD, Report.State.TAKEN_DOWN]
    )
    return told.values("state", "note", "settled_at").distinct().order_by("-settled_at")
