"""`visible_to` as an array, for code that weighs every resource at once.

What is the same for everyone is kept in each process. One person's shares are few, and are asked for each time.
"""

from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db.models import Max, Min, Q, QuerySet
from django.utils import timezone
from numpy.typing import NDArray

from accounts.actors import SYSTEM, Actor, active_user
from accounts.models import User
from portal.core.prepared import prepared
from resources.models import Resource, ResourceQuerySet
from resources.models.resources import shared_with
from resources.selectors.following import Follower

Mask = NDArray[np.bool_]


def visible_among(actor: Actor, ids: NDArray[np.integer]) -> Mask:
    """For each resource id, whether the actor may see it. Three queries while nothing has changed."""
    if actor is SYSTEM:
        return np.isin(ids, _ids(Resource.objects.visible_to(actor)))
    masks, user = _masks(settings.HOME).current(), active_user(actor)
    if user:
        shared = np.fromiter(_shared(user), np.int64)
        granted = shared[masks.released.take(shared, mode="clip")]
        by_id = _with(masks.campus, np.append(granted, np.fromiter(_edited(user), np.int64)), True)
    # Its first and last places belong to no resource, so unknown ids land on False.
    return (by_id if user else masks.public).take(ids, mode="clip")


_shared = prepared(shared_with)


@prepared
def _edited(user: User) -> QuerySet[Resource, int]:
    return Resource.objects.edited_by(user).filter(trashed_at=None).values_list("pk", flat=True)


class _Masks(NamedTuple):
    """By resource id."""

    public: Mask
    campus: Mask
    released: Mask


def _parts(resources: ResourceQuerySet) -> list[NDArray[np.int64]]:
    """The ids for each of the masks."""
    return [
        _ids(resources.open_to(AnonymousUser())),
        _ids(resources.open_to(User())),
        _ids(resources.released()),
    ]


class _MasksFollower(Follower[_Masks]):
    def __init__(self) -> None:
        super().__init__()
        self._as_of = timezone.now()
        self._next_release: datetime | None = None
        self._rows = self._last_id = 0

    def _is_due(self) -> bool:
        now = timezone.now()
        return now < self._as_of or (self._next_release is not None and self._next_release <= now)

    def _caught_up(self, since: int | None) -> _Masks:
        now, resources = timezone.now(), Resource.objects.all()
        rows, masks = resources.count(), None
        if since is not None and self._as_of <= now:
            changed = resources.filter(
                Q(revision__gt=since) | Q(release_at__gt=self._as_of, release_at__lte=now)
            )
            ids = _ids(changed)
            # A row that was deleted leaves no revision behind, only a count that is short.
            if rows == self._rows + np.count_nonzero(ids > self._last_id):
                cleared = (_with(mask, ids, False) for mask in self._value)
                masks = [_with(mask, part, True) for mask, part in zip(cleared, _parts(changed), strict=True)]
                self._last_id = max(self._last_id, int(ids.max(initial=0)))
        if masks is None:
            masks = [_with(np.zeros(1, dtype=bool), part, True) for part in _parts(resources)]
            self._last_id = resources.aggregate(last=Max("pk"))["last"] or 0
        self._next_release = resources.filter(release_at__gt=now).aggregate(next=Min("release_at"))["next"]
        self._as_of, self._rows = now, rows
        return _Masks(*masks)


@lru_cache(maxsize=1)
def _masks(home: Path) -> _MasksFollower:
    return _MasksFollower()


def _ids(resources: QuerySet[Resource]) -> NDArray[np.int64]:
    return np.fromiter(resources.values_list("pk", flat=True), dtype=np.int64)


def _with(by_id: Mask, ids: NDArray[np.int64], value: bool) -> Mask:
    """A changed copy: other threads may be reading the original."""
    copy = np.zeros(max(len(by_id), int(ids.max(initial=0)) + 2), dtype=bool)
    copy[: len(by_id)] = by_id
    copy[ids] = value
    return copy
