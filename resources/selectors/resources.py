"""Fetching one resource and authorising it, in one call."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.actors import Actor, active_user, can
from accounts.models import Permission
from portal.core.errors import Forbidden, NotFound
from portal.core.prepared import prepared
from resources.models import Resource, Version


def get_resource(actor: Actor, resource_id: int) -> Resource:
    if resource := _openable(actor, resource_id).first():
        return resource
    raise NotFound(_("This resource does not exist, or it is not shared with you."))


def may_edit(actor: Actor, resource: Resource) -> bool:
    return may_control(actor, resource) or bool(_edited(actor, resource))


def may_control(actor: Actor, resource: Resource) -> bool:
    """Share it, hand it over or delete it: more than a co-editor may."""
    user = active_user(actor)
    return can(actor, Permission.MANAGE_RESOURCES) or (user is not None and resource.owner_id == user.pk)


def may_rate(actor: Actor, resource: Resource) -> bool:
    user = active_user(actor)
    return user is not None and user.pk != resource.owner_id and not _edited(actor, resource)


def get_editable(actor: Actor, resource_id: int) -> Resource:
    resource = get_resource(actor, resource_id)
    if not may_edit(actor, resource):
        raise Forbidden(_("Only its owner and co-editors can change this resource."))
    return resource


def get_controlled(actor: Actor, resource_id: int) -> Resource:
    resource = get_resource(actor, resource_id)
    if not may_control(actor, resource):
        raise Forbidden(_("Only its owner can share, hand over or delete this resource."))
    return resource


def versions_of(actor: Actor, resource: Resource) -> QuerySet[Version]:
    """Newest first. Readers get those that were published and not withdrawn; a reviewer also the one that waits."""
    versions = resource.versions.select_related("author", "subject", "file")
    if may_edit(actor, resource):
        return versions
    states = [Version.State.APPROVED, *([Version.State.PENDING] if can(actor, Permission.REVIEW) else [])]
    return versions.filter(state__in=states, is_withdrawn=False)


def get_version(actor: Actor, resource: Resource, number: int) -> Version:
    if version := versions_of(actor, resource).filter(number=number).first():
        return version
    raise NotFound(
        _("There is no version %(number)s of this resource that you can open.") % {"number": number}
    )


def version_before(actor: Actor, resource: Resource, number: int) -> Version | None:
    """The one to compare a version with: the nearest earlier one that the actor may open."""
    return versions_of(actor, resource).filter(number__lt=number).first()


@prepared
def _openable(actor: Actor, resource_id: int) -> QuerySet[Resource]:
    return (
        Resource.objects.openable_by(actor).filter(pk=resource_id).select_related("owner", "subject", "file")
    )


@prepared
def _edited(actor: Actor, resource: Resource) -> QuerySet[Resource, int]:
    return Resource.objects.edited_by(actor).filter(pk=resource.pk).values_list("pk", flat=True)
