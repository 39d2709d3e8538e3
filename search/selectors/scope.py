"""The part of the index that one person may search."""

from dataclasses import dataclass

import numpy as np

from accounts.actors import Actor, active_user
from resources.models import Resource, Visibility
from resources.selectors.masks import visible_among
from search.engine.snapshot import Snapshot
from search.engine.terms import Mask
from search.selectors.source import REACH, home_indexes


@dataclass(frozen=True)
class Scope:
    actor: Actor
    snapshot: Snapshot
    allowed: Mask

    def titles(self, ids: list[int]) -> dict[int, str]:
        return dict(Resource.objects.visible_to(self.actor).filter(pk__in=ids).values_list("pk", "title"))


def scope_of(actor: Actor) -> Scope:
    """The database says what is visible, so the index may lag without showing too much."""
    snapshot = home_indexes().snapshot()
    allowed = visible_among(actor, snapshot.ids) & snapshot.live
    allowed[_superseded_drafts(actor, snapshot)] = False
    return Scope(actor, snapshot, allowed)


def _superseded_drafts(actor: Actor, snapshot: Snapshot) -> list[int]:
    """Rows of an old version that was not open to the actor: it may hold what was taken out for publication."""
    indexed = int(snapshot.column("revision").max(initial=0))
    newer = Resource.objects.filter(revision__gt=indexed, live_version__gt=1).values_list(
        "pk", "live_version"
    )
    versions = dict(newer)
    if not versions:
        return []
    user = active_user(actor)
    was_closed = snapshot.column("reach") < REACH[Visibility.CAMPUS if user else Visibility.PUBLIC]
    is_anothers = snapshot.column("owner") != (user.pk if user else -1)
    rows = (np.isin(snapshot.ids, list(versions)) & was_closed & is_anothers).nonzero()[0]
    return [row for row in rows if snapshot.column("version")[row] != versions[snapshot.ids[row]]]
