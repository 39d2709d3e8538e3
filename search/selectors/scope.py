"""The part of the index that one person may search."""

from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet

from accounts.actors import Actor, active_user
from portal.core.prepared import prepared
from resources.models import Resource, Visibility
from resources.models.resources import REACH
from resources.selectors.cards import cards_by_id
from resources.selectors.masks import visible_among
from search.engine.snapshot import Snapshot
from search.engine.terms import Ints, Mask
from search.selectors.source import home_indexes


@dataclass(frozen=True)
class Scope:
    actor: Actor
    snapshot: Snapshot
    allowed: Mask

    def titles(self, ids: list[int]) -> dict[int, str]:
        """Of allowed rows."""
        return dict(_titles(ids))

    def cards(self, rows: Ints) -> dict[int, Resource]:
        """By row, in order, less any that was deleted this moment. `allowed` has applied `visible_to`."""
        rows = rows[self.allowed[rows]]
        ids = self.snapshot.ids[rows].tolist()
        found = {resource.pk: resource for resource in cards_by_id(ids)}
        return {row: found[pk] for row, pk in zip(rows.tolist(), ids, strict=True) if pk in found}


def scope_of(actor: Actor) -> Scope:
    """The database says what is visible, so the index may lag without showing too much."""
    snapshot = home_indexes().snapshot()
    allowed = visible_among(actor, snapshot.ids) & snapshot.live
    allowed[_superseded_drafts(actor, snapshot)] = False
    return Scope(actor, snapshot, allowed)


def _superseded_drafts(actor: Actor, snapshot: Snapshot) -> list[int]:
    """Rows of an old version that was not open to the actor: it may hold what was taken out for publication."""
    indexed = int(snapshot.column("revision").max(initial=0))
    versions = dict(_versions_after(indexed))
    if not versions:
        return []
    user = active_user(actor)
    was_closed = snapshot.column("reach") < REACH[Visibility.CAMPUS if user else Visibility.PUBLIC]
    is_anothers = snapshot.column("owner") != (user.pk if user else -1)
    rows = (np.isin(snapshot.ids, list(versions), kind="table") & was_closed & is_anothers).nonzero()[0]
    return [row for row in rows if snapshot.column("version")[row] != versions[snapshot.ids[row]]]


@prepared
def _versions_after(revision: int) -> QuerySet[Resource, tuple[int, int]]:
    return Resource.objects.filter(revision__gt=revision, live_version__gt=1).values_list(
        "pk", "live_version"
    )


@prepared
def _titles(ids: list[int]) -> QuerySet[Resource, tuple[int, str]]:
    return Resource.objects.filter(pk__in=ids).values_list("pk", "title")
