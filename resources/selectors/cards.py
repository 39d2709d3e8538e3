"""Resources as cards show them, in a constant number of queries."""

from collections.abc import Iterable

from accounts.actors import Actor, active_user
from resources.models import Resource, ResourceQuerySet, ShelfEntry


def for_cards(resources: ResourceQuerySet) -> ResourceQuerySet:
    """With what a card needs joined in, and without the long texts."""
    return resources.select_related("owner", "subject", "file").defer("description", "body")


def with_entries(actor: Actor, resources: Iterable[Resource]) -> list[Resource]:
    """The resources, each with the actor's own shelf entry."""
    listed = list(resources)
    if (user := active_user(actor)) and listed:
        entries = ShelfEntry.objects.filter(user=user, resource__in=[resource.pk for resource in listed])
        by_resource = {entry.resource_id: entry for entry in entries}
        for resource in listed:
            resource.entry = by_resource.get(resource.pk)
    return listed


def cards(actor: Actor, resource_ids: Iterable[int]) -> list[Resource]:
    """Those of the ids that the actor may see, in the order given. Two queries, so ask once for a whole page."""
    ids = [int(resource_id) for resource_id in resource_ids]
    found = {
        resource.pk: resource for resource in for_cards(Resource.objects.visible_to(actor)).filter(pk__in=ids)
    }
    return with_entries(actor, (found[pk] for pk in ids if pk in found))
