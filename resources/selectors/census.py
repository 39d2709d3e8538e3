"""How every resource is classified, as arrays, so that the library is filtered and counted without a table scan."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from accounts.actors import Actor
from resources.models import Resource
from resources.models.details import CODES
from resources.selectors.following import Follower
from resources.selectors.masks import visible_among

# An id of 0 stands for no subject or no owner, and for a place that belongs to no resource.
ROW = np.dtype([("id", "i8"), ("subject", "i8"), ("owner", "i8"), *((name, "u1") for name in CODES)])


def census(actor: Actor) -> tuple[dict[str, NDArray], NDArray[np.bool_]]:
    """Columns in which a resource's id is its place, and which of those the actor may see."""
    columns = _census(settings.HOME).current()
    return columns, visible_among(actor, columns["id"])


class _Census(Follower[dict[str, NDArray]]):
    _rows = np.zeros(0, dtype=ROW)

    def _caught_up(self, since: int | None) -> dict[str, NDArray]:
        resources = Resource.objects.all() if since is None else Resource.objects.filter(revision__gt=since)
        changed = np.array(
            [
                (pk, subject or 0, owner or 0, *map(list.index, CODES.values(), choices, strict=True))
                for pk, subject, owner, *choices in resources.values_list("pk", "subject", "owner", *CODES)
            ],
            dtype=ROW,
        )
        missing = changed["id"].max(initial=0) + 1 - len(self._rows)
        self._rows = np.concatenate([self._rows, np.zeros(max(missing, 0), dtype=ROW)])
        self._rows[changed["id"]] = changed
        return {name: self._rows[name].copy() for name in ROW.names or ()}


@lru_cache(maxsize=1)
def _census(home: Path) -> _Census:
    return _Census()
