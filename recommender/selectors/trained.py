"""A run's models, loaded once in each process and kept level with new uploads."""

import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cache
from uuid import UUID

import numpy as np
from django.db.models import QuerySet
from scipy.sparse import issparse, vstack

from portal.core import counters
from portal.core.errors import Unavailable
from portal.core.outages import outage_behind
from recommender.engine.daily import Daily
from recommender.engine.data import NONE, Catalogue, Ints
from recommender.engine.forest import Forest
from recommender.engine.interest_gru import InterestGRU
from recommender.engine.registry import FOR_FORECASTS, FOR_LISTS, FOR_RATINGS
from recommender.engine.robust_mf import RobustMF
from recommender.engine.rough_cf import RoughCF
from recommender.models import Run
from recommender.selectors.catalogue import catalogue_of
from recommender.selectors.columns import Numbering, numbers, prepared_columns
from recommender.selectors.model_files import cached_path, read_file
from resources.models import Resource

NUMBERING = "numbering"
LARGE = 2000  # resources, from which a request should not wait for a run to load


@dataclass(frozen=True)
class Trained:
    """`daily` and `numbering` include what was uploaded since the run. The other models know the first `n_learnt`."""

    key: UUID
    numbering: Numbering
    daily: Daily
    stars: RobustMF
    robust: RobustMF
    rough: RoughCF
    forest: Forest
    gru: InterestGRU

    @property
    def n_learnt(self) -> int:
        return self.stars.n_resources


def read_trained(key: UUID) -> Trained:
    """As the run left them. Raises DamagedModel."""
    return Trained(
        key,
        Numbering(**read_file(key, NUMBERING, dict)),
        daily=read_file(key, FOR_LISTS, Daily),
        stars=read_file(key, FOR_RATINGS, RobustMF),
        robust=read_file(key, "robust-mf", RobustMF),
        rough=read_file(key, "rough-cf", RoughCF),
        forest=read_file(key, FOR_FORECASTS, Forest),
        gru=read_file(key, "interest-gru", InterestGRU),
    )


def trained_until_now(key: UUID, *, wait: bool) -> Trained | None:
    """With the uploads since. Raises DamagedModel.

    Without `wait` it may give the run before, or nothing, while the files are on their way or out of reach.
    """
    revision = counters.read(counters.VISIBILITY)
    with _lock:
        loaded = _loaded().run(key, wait)
        return loaded.at(revision) if loaded else None


class _Loader:
    """Checking a large run's files takes a while, and fetching them longer, so a thread does it."""

    def __init__(self) -> None:
        self._current: _Loaded | None = None
        self._coming: tuple[UUID, Future[Trained]] | None = None
        self._is_out_of_reach = False

    def run(self, key: UUID, wait: bool) -> _Loaded | None:
        if self._current and self._current.is_spoilt():
            self._current = None
        current = self._current
        if current and current.run.key == key:
            return current
        if not self._coming or self._coming[0] != key:
            thread = ThreadPoolExecutor(1)
            self._coming = key, thread.submit(read_trained, key)
            thread.shutdown(wait=False)
        reading = self._coming[1]
        is_slow = self._is_out_of_reach or (current and current.run.n_learnt >= LARGE)
        if is_slow and not wait and not reading.done():
            return current
        self._coming = None
        try:
            self._current, self._is_out_of_reach = _Loaded(reading.result()), False
        except (Unavailable, OSError) as error:
            self._is_out_of_reach = True
            if wait or not outage_behind(error):
                raise
        return self._current


class _Loaded:
    def __init__(self, run: Trained) -> None:
        self.run = self._current = run
        self._revision: int | None = None
        self._ids, self._uploads = catalogue_of(Resource.objects.none(), self.run.numbering.users)
        self._revisions = np.zeros(0)
        self._folder = cached_path(run.key, NUMBERING).parent
        self._files = self._files_now()

    def is_spoilt(self) -> bool:
        """Whether a file has changed since it was checked. Its mapping may then give nonsense, or SIGBUS."""
        return any(self._files.get(name, state) != state for name, state in self._files_now().items())

    def _files_now(self) -> dict[str, tuple[int, int, int]]:
        with suppress(FileNotFoundError), os.scandir(self._folder) as entries:
            files = {entry.name: entry.stat() for entry in entries if entry.is_file()}
            return {name: (file.st_ino, file.st_size, file.st_mtime_ns) for name, file in files.items()}
        return {}

    def at(self, revision: int) -> Trained:
        if revision != self._revision:
            self._catch_up()
            self._revision = revision
        return self._current

    def _catch_up(self) -> None:
        """Only new and changed texts are analysed."""
        numbering = self.run.numbering
        ids, revisions = _newest(int(numbering.resources.max(initial=0)))[:, ::-1]
        if np.array_equal(ids, self._ids) and np.array_equal(revisions, self._revisions):
            return
        places = numbers(self._ids, ids)
        is_same = np.append(self._revisions, [NONE])[places] == revisions
        changed = Resource.objects.filter(pk__in=ids[~is_same].astype(np.int64).tolist())
        read_ids, read = catalogue_of(changed, numbering.users)
        all_ids = np.append(self._ids[places[is_same]], read_ids)
        order = np.argsort(all_ids)
        self._ids, self._uploads = all_ids[order], _joined(self._uploads, places[is_same], read).take(order)
        self._revisions = revisions[np.searchsorted(ids, self._ids)]
        self._current = replace(
            self.run,
            numbering=replace(numbering, resources=np.append(numbering.resources, self._ids)),
            daily=self.run.daily.with_uploads(self._uploads),
        )


_lock = threading.Lock()
_loaded = cache(_Loader)


@prepared_columns("pk", "revision")
def _newest(after_id: int) -> QuerySet:
    return Resource.objects.filter(pk__gt=after_id).order_by("-pk")[: Run.MOST_UPLOADS]


def _joined(earlier: Catalogue, kept: Ints, later: Catalogue) -> Catalogue:
    pairs = ((getattr(earlier, field.name)[kept], getattr(later, field.name)) for field in fields(later))
    return Catalogue(*(vstack(pair, "csr") if issparse(pair[0]) else np.concatenate(pair) for pair in pairs))
