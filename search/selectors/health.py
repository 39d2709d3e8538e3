"""How this home's index is doing, for the status page and `doctor`."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Sum

from accounts.actors import Actor, require
from accounts.models import Permission
from resources.models import Resource, ResourceQuerySet
from search.engine import store
from search.selectors.source import home_indexes, searchable_count


class IndexStatus(NamedTuple):
    indexed: int
    wanted: int
    is_whole: bool  # it exists, and all that has been read of it is sound


def index_status(actor: Actor) -> IndexStatus:
    require(actor, Permission.MANAGE_PORTAL)
    snapshot = home_indexes().snapshot()
    return IndexStatus(snapshot.size, searchable_count(), snapshot.is_whole)


def index_lag(actor: Actor) -> int:
    """How many resources the index lacks, holds in an older form, or should no longer hold."""
    require(actor, Permission.MANAGE_PORTAL)
    snapshot = home_indexes().snapshot()
    # Revisions only grow, so equal totals mean that it is level, as it nearly always is.
    indexed = snapshot.column("revision")[snapshot.live]
    trash = Resource.objects.filter(trashed_at__isnull=False)
    if np.array_equal(_totals(Resource.objects.all()) - _totals(trash), [len(indexed), indexed.sum()]):
        return 0
    # Two queries that each read one index of the table, and none of its wide rows.
    rows = Resource.objects.values_list("pk", "revision")
    ids, revisions = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 2).T
    trashed = trash.values_list("pk", flat=True)
    kept = ~np.isin(ids, list(trashed))
    held, wanted = np.full((2, max(ids.max(initial=0), snapshot.ids.max(initial=0)) + 1), -1)
    wanted[ids[kept]] = revisions[kept]
    held[snapshot.ids[snapshot.live]] = indexed
    return int(np.count_nonzero(held != wanted))


def _totals(resources: ResourceQuerySet) -> np.ndarray:
    totals = resources.aggregate(count=Count("*"), revisions=Sum("revision", default=0))
    return np.array([totals["count"], totals["revisions"]], np.int64)


def index_damage(actor: Actor) -> str:
    """What is wrong with its files, after reading all of them; nothing if they are sound."""
    require(actor, Permission.MANAGE_PORTAL)
    try:
        for entry in store.entries(folder) if (folder := home_indexes().current()) else ():
            entry.verify()
    except store.DamagedIndex as damage:
        return str(damage)
    return ""
