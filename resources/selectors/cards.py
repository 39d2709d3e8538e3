"""Resources as cards show them, in a constant number of queries."""

from collections.abc import Iterable

from django.db.models import QuerySet

from accounts.actors import Actor, active_user
from accounts.models import User
from portal.core.prepared import prepared
from resources.models import Resource, ResourceQuerySet, ShelfEntry

UNSHOWN_OF_OWNERS = [
    f"owner__{field.name}" for field in User._meta.fields if field.name not in ("id", "name", "username")
]


def for_cards(resources: ResourceQuerySet) -> ResourceQuerySet:
    """With what a card needs joined in, and without the long texts."""
    return resources.select_related("owner", "subject", "file").defer(
        "description", "body", *UNSHOWN_OF_OWNERS
    )


def cards(actor: Actor, resource_ids: Iterable[int]) -> list[Resource]:
    """Those of the ids that the actor may see, in the order given. Two queries, so ask once for a whole page."""
    ids = [int(resource_id) for resource_id in resource_ids]
    found = {resource.pk: resource for resource in _visible_cards(actor, ids)}
    return with_entries(actor, (found[pk] for pk in ids if pk in found))


def with_entries(actor: Actor, resources: Iterable[Resource]) -> list[Resource]:
    """The resources, each with the actor's own shelf entry."""
    listed = list(resources)
    if (user := active_user(actor)) and listed:
        entries = entries_of(user, [resource.pk for resource in listed])
        for resource in listed:
            resource.entry = entries.get(resource.pk)
    return listed


def entries_of(user: User, resource_ids: list[int]) -> dict[int, ShelfEntry]:
    return {entry.resource_id: entry for entry in _entries(user, resource_ids)}


@prepared
def cards_by_id(ids: list[int]) -> ResourceQuerySet:
    """For ids that `visible_to` has just let through. In no order, and without shelf entries."""
    return for_cards(Resource.objects.filter(pk__in=ids))


@prepared
def _visible_cards(actor: Actor, ids: list[int]) -> ResourceQuerySet:
    return for_cards(Resource.objects.visible_to(actor)).filter(pk__in=ids)


@prepared
def _entries(user: User, resource_ids: list[int]) -> QuerySet[ShelfEntry]:
    return ShelfEntry.objects.filter(user=user, resource__in=resource_ids)
