"""The resources that a teacher looks after, and their trash."""

from accounts.actors import Actor, active_user, can, signed_in
from accounts.models import Permission
from resources.models import Resource, ResourceQuerySet


def own_resources(actor: Actor, matching: str = "") -> ResourceQuerySet:
    """Those the actor owns or co-edits, last changed first."""
    resources = Resource.objects.edited_by(actor).filter(trashed_at=None).order_by("-updated_at", "-pk")
    return resources.filter(title__icontains=matching.strip())


def trash_of(actor: Actor) -> ResourceQuerySet:
    trash = Resource.objects.filter(trashed_at__isnull=False).order_by("-trashed_at")
    if can(actor, Permission.MANAGE_RESOURCES):
        return trash
    return trash.filter(owner=user) if (user := active_user(actor)) else trash.none()


def controlled_resources(actor: Actor, matching: str) -> ResourceQuerySet:
    """Those whose sharing the actor decides, by a part of the title."""
    resources = (
        Resource.objects.openable_by(actor).filter(title__icontains=matching.strip()).order_by("title")
    )
    return resources if can(actor, Permission.MANAGE_RESOURCES) else resources.filter(owner=signed_in(actor))
