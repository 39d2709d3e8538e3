"""What waits for a reviewer, and what reviewers have decided."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.actors import Actor, active_user, require
from accounts.models import Permission
from portal.core.errors import Conflict, Forbidden
from resources.models import Resource, Version
from resources.models.review import Decision
from resources.selectors.differences import differences
from resources.selectors.resources import get_editable, get_version


def waiting_versions(actor: Actor) -> QuerySet[Version]:
    """Longest waiting first, without those that the actor had a hand in."""
    own = Resource.objects.edited_by(actor)
    waiting = _waiting(actor).exclude(resource__in=own)
    return (waiting.exclude(author=user) if (user := active_user(actor)) else waiting).order_by("pk")


def get_waiting(actor: Actor, resource_id: int) -> Version:
    if version := waiting_versions(actor).filter(resource=resource_id).first():
        return version
    if _waiting(actor).filter(resource=resource_id).exists():
        raise Forbidden(_("You wrote, own or edit this resource, so someone else has to review it."))
    raise Conflict(_("This no longer waits for review. Another reviewer has decided, or it was withdrawn."))


def changes_in(version: Version) -> dict[str, Any]:
    """How a waiting version differs from the `earlier` one that readers see meanwhile."""
    resource = version.resource
    live = resource.versions.get(number=resource.live_version) if resource.is_published else None
    return differences(live, version)


def review_status(actor: Actor, resource: Resource) -> dict[str, Any]:
    """For its editors: the newest version if it is not live, and the last decision on any."""
    newest = get_version(actor, resource, resource.latest_version)
    is_pending = newest.state == Version.State.PENDING
    return {
        "held": newest if newest.state != Version.State.APPROVED else None,
        "is_queued": is_pending and Resource.objects.awaiting_review().filter(pk=resource.pk).exists(),
        "decision": decisions_on(actor, resource.pk).first(),
    }


def decisions_on(actor: Actor, resource_id: int) -> QuerySet[Decision]:
    """Newest first, for its editors."""
    return _decisions(get_editable(actor, resource_id))


def decisions_before(version: Version) -> QuerySet[Decision]:
    """For the reviewer of a waiting version, who needs to know what was asked for."""
    return _decisions(version.resource)


def _waiting(actor: Actor) -> QuerySet[Version]:
    require(actor, Permission.REVIEW)
    waiting = Version.objects.filter(
        state=Version.State.PENDING, resource__in=Resource.objects.awaiting_review()
    )
    return waiting.select_related("resource", "author", "subject", "file")


def _decisions(resource: Resource) -> QuerySet[Decision]:
    return (
        Decision.objects.filter(version__resource=resource)
        .select_related("version", "reviewer")
        .order_by("-pk")
    )
