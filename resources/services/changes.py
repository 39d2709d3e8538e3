from collections.abc import Iterable
from itertools import islice

from portal.core import counters
from resources.models import Resource
from resources.signals import resources_changed


def announce_change(resource_ids: Iterable[int]) -> None:
    """Tell caches, indexes and subscribers. Every write to resources ends with this, inside its transaction.

    The counter's row stays locked until the commit, so revisions become visible in their own order.
    """
    ids = list(resource_ids)
    counters.bump(counters.VISIBILITY)
    revision = counters.read(counters.VISIBILITY)
    remaining = iter(ids)
    while batch := list(islice(remaining, 10_000)):
        Resource.objects.filter(pk__in=batch).update(revision=revision)
    resources_changed.send(Resource, resource_ids=ids)
