"""How every resource is classified, as arrays, so that the library is filtered and counted without a table scan.

Each process keeps them and patches them by revision, so they are exact at every request.
"""

import threading
from functools import lru_cache
from pathlib import Path

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from accounts.actors import Actor
from portal.core import counters
from resources.models import Resource
from resources.selectors.masks import visible_among

# An id of 0 stands for no subject or no owner, and for a place that belongs to no resource.
ROW = np.dtype(
    [("id", "i8"), ("subject", "i8"), ("owner", "i8"), ("type", "u1"), ("level", "u1"), ("language", "u1")]
)
CHOICES = ("type", "level", "language")


def census(actor: Actor) -> tuple[dict[str, NDArray], NDArray[np.bool_]]:
    """Columns in which a resource's id is its place, and which of those the actor may see."""
    columns = _census(settings.HOME).columns()
    return columns, visible_among(actor, columns["id"])


@lru_cache
def code_of(field: str, choice: str) -> int:
    """A choice as its column holds it."""
    return ["", *dict(Resource._meta.get_field(field).flatchoices)].index(choice)  # type: ignore[union-attr]


class _Census:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rows = np.zeros(0, dtype=ROW)
        self._columns: dict[str, NDArray] = {}
        self._revision = -1

    def columns(self) -> dict[str, NDArray]:
        with self._lock:
            revision = counters.read(counters.VISIBILITY)
            if revision != self._revision:
                self._catch_up(since=self._revision if revision > self._revision else -1)
                self._revision = revision
            return self._columns

    def _catch_up(self, since: int) -> None:
        resources = Resource.objects.filter(revision__gt=since) if since >= 0 else Resource.objects.all()
        changed = np.array(
            [
                (pk, subject or 0, owner or 0, *map(code_of, CHOICES, choices))
                for pk, subject, owner, *choices in resources.values_list("pk", "subject", "owner", *CHOICES)
            ],
            dtype=ROW,
        )
        missing = changed["id"].max(initial=0) + 1 - len(self._rows)
        self._rows = np.concatenate([self._rows, np.zeros(max(missing, 0), dtype=ROW)])
        self._rows[changed["id"]] = changed
        # Copies, since other threads may be reading the last ones.
        self._columns = {name: self._rows[name].copy() for name in ROW.names or ()}


@lru_cache(maxsize=1)
def _census(home: Path) -> _Census:
    return _Census()
