"""How every write to resources begins and ends."""

from collections.abc import Iterable
from itertools import batched

from django.db.models import QuerySet

from portal.core import counters
from portal.core.prepared import prepared
from resources.models import Resource
from resources.signals import resources_changed

BATCH = 10_000


def lock_resources(resource_ids: Iterable[int]) -> list[int]:
    """Hold those that exist until the transaction ends. Read and authorise them afterwards, not before."""
    return list(_locked(list(resource_ids)))


def announce_change(resource_ids: Iterable[int]) -> None:
    """Tell caches, indexes and subscribers. Every write to resources ends with this, inside its transaction.

    The counter's row stays locked until the commit, so revisions become visible in their own order.
    """
    ids = sorted(resource_ids)
    # Resources before the counter, as an edit takes them: the other order would deadlock with one.
    batches = [lock_resources(batch) for batch in batched(ids, BATCH, strict=False)]
    counters.bump(counters.VISIBILITY)
    revision = counters.read(counters.VISIBILITY)
    for batch in batches:
        Resource.objects.filter(pk__in=batch).update(revision=revision)
    resources_changed.send(Resource, resource_ids=ids)


@prepared
def _locked(ids: list[int]) -> QuerySet[Resource, int]:
    resources = Resource.objects.filter(pk__in=ids).select_for_update(no_key=True)
    return resources.order_by("pk").values_list("pk", flat=True)
