"""Deleting resources, with time to think again."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, can, require_system
from accounts.models import Permission
from portal.core import audit
from portal.core.errors import Forbidden, NotFound
from resources.models import Resource
from resources.selectors.own import trash_of
from resources.selectors.resources import get_controlled
from resources.services.changes import announce_change

KEPT_FOR = timedelta(days=30)


@transaction.atomic
def trash_resource(*, actor: Actor, resource_id: int) -> Resource:
    resource = get_controlled(actor, resource_id)
    resource.trashed_at = timezone.now()
    resource.save(update_fields=["trashed_at"])
    announce_change([resource.pk])
    audit.record(actor, "resource.trashed", resource)
    return resource


@transaction.atomic
def restore_from_trash(*, actor: Actor, resource_id: int) -> Resource:
    resource = _trashed(actor, resource_id)
    resource.trashed_at = None
    resource.save(update_fields=["trashed_at"])
    announce_change([resource.pk])
    audit.record(actor, "resource.restored", resource)
    return resource


@transaction.atomic
def purge_resource(*, actor: Actor, resource_id: int) -> None:
    """Delete it from the trash for good, with its versions, ratings and activity."""
    resource = _trashed(actor, resource_id)
    if resource.is_taken_down and not can(
        actor, Permission.MANAGE_RESOURCES
    ):  # Its reports would go with it.
        raise Forbidden(_("A moderator has taken this down, so it stays in the trash for the whole 30 days."))
    audit.record(actor, "resource.purged", resource)
    resource.delete()


def purge_expired(*, actor: Actor) -> None:
    require_system(actor)
    expired = trash_of(actor).filter(trashed_at__lt=timezone.now() - KEPT_FOR)
    for resource_id in list(expired.values_list("pk", flat=True)):
        purge_resource(actor=actor, resource_id=resource_id)


def _trashed(actor: Actor, resource_id: int) -> Resource:
    if resource := trash_of(actor).filter(pk=resource_id).select_for_update().first():
        return resource
    raise NotFound(_("This resource is not in your trash."))
