"""What a resource's page shows of courses, review and moderation."""

from typing import Any

from accounts.actors import Actor, active_user, can
from accounts.models import Permission
from resources.models import Resource
from resources.models.review import Report
from resources.selectors.outline import places_of
from resources.selectors.reports import moderators_notes
from resources.selectors.review import waiting_versions


def course_places(actor: Actor, resource: Resource) -> Any:
    return places_of(actor, resource)[:5] if active_user(actor) else []


def waits_for(actor: Actor, resource: Resource) -> bool:
    return can(actor, Permission.REVIEW) and waiting_versions(actor).filter(resource=resource).exists()


def standing_note(actor: Actor, resource: Resource) -> dict[str, Any] | None:
    """A moderator's note shows while the resource is down, or else until a new version answers it."""
    notes = moderators_notes(actor, resource.pk)
    if resource.is_taken_down:
        return notes.filter(state=Report.State.TAKEN_DOWN).first()
    return notes.filter(state=Report.State.OWNER_TOLD, settled_at__gt=resource.updated_at).first()
