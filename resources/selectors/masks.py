"""`visible_to` as an array, for code that weighs every resource at once.

What is open to everyone is kept in each process. What is granted to one person is short, and is asked for each time.
"""

from datetime import datetime
from functools import lru_cache
from pathlib import Path

import numpy as np
from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db.models import Max, Min, Q, QuerySet
from django.utils import timezone
from numpy.typing import NDArray

from accounts.actors import SYSTEM, Actor, active_user
from accounts.models import User
from portal.core.prepared import prepared
from resources.models import Resource
from resources.selectors.following import Follower

Mask = NDArray[np.bool_]


def visible_among(actor: Actor, ids: NDArray[np.integer]) -> Mask:
    """For each resource id, whether the actor may see it. Two queries while nothing has changed."""
    if actor is SYSTEM:
        return np.isin(ids, _ids(Resource.objects.visible_to(actor)))
    user = active_user(actor)
    by_id = _open_resources(settings.HOME, user is not None).current()
    if user and len(granted := np.fromiter(_granted(user), np.int64)):
        by_id = _with(by_id, granted, True)
    # Its first and last places belong to no resource, so unknown ids land on False.
    return by_id.take(ids, mode="clip")


@prepared
def _granted(user: User) -> QuerySet[Resource, int]:
    return Resource.objects.granted_to(user).values_list("pk", flat=True)


class _OpenResources(Follower[Mask]):
    """What `open_to` gives either visitors or people who are signed in."""

    def __init__(self, anyone: Actor) -> None:
        super().__init__()
        self._anyone = anyone
        self._as_of = timezone.now()
        self._next_release: datetime | None = None
        self._rows = self._last_id = 0

    def _is_due(self) -> bool:
        now = timezone.now()
        return now < self._as_of or (self._next_release is not None and self._next_release <= now)

    def _caught_up(self, since: int | None) -> Mask:
        now, resources = timezone.now(), Resource.objects.all()
        rows, by_id = resources.count(), None
        if since is not None and self._as_of <= now:
            changed = resources.filter(
                Q(revision__gt=since) | Q(release_at__gt=self._as_of, release_at__lte=now)
            )
            ids = _ids(changed)
            # A row that was deleted leaves no revision behind, only a count that is short.
            if rows == self._rows + np.count_nonzero(ids > self._last_id):
                by_id = _with(_with(self._value, ids, False), _ids(changed.open_to(self._anyone)), True)
                self._last_id = max(self._last_id, int(ids.max(initial=0)))
        if by_id is None:
            by_id = _with(np.zeros(1, dtype=bool), _ids(resources.open_to(self._anyone)), True)
            self._last_id = resources.aggregate(last=Max("pk"))["last"] or 0
        self._next_release = resources.filter(release_at__gt=now).aggregate(next=Min("release_at"))["next"]
        self._as_of, self._rows = now, rows
        return by_id


@lru_cache(maxsize=2)
def _open_resources(home: Path, signed_in: bool) -> _OpenResources:
    return _OpenResources(User() if signed_in else AnonymousUser())


def _ids(resources: QuerySet[Resource]) -> NDArray[np.int64]:
    return np.fromiter(resources.values_list("pk", flat=True), dtype=np.int64)


def _with(by_id: Mask, ids: NDArray[np.int64], value: bool) -> Mask:
    """A changed copy: other threads may be reading the original."""
    copy = np.zeros(max(len(by_id), int(ids.max(initial=0)) + 2), dtype=bool)
    copy[: len(by_id)] = by_id
    copy[ids] = value
    return copy
