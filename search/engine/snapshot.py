"""The index as of one commit, with its segments laid end to end and their postings cached as arrays."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from search.engine import store
from search.engine.terms import ROW_SHIFT, SPELLING, Field, Floats, Ints, Mask, Phrase, field_of, run_starts

logger = logging.getLogger(__name__)

K1 = 1.5
FIELD_WEIGHT = np.array([1.5, 1.0, 1.0, 0.5])
FIELD_B = np.array([0.5, 0.3, 0.75, 0.75])
CACHE_BYTES = 72 << 20
_NOTHING = np.empty(0, dtype=np.int64)

# The ways in which one word of a query may be written in a resource, each with a weight.
Wordings = tuple[tuple[Phrase, float], ...]


@dataclass(frozen=True)
class Postings:
    """The live rows that hold a word, and its BM25F score in each, before the idf."""

    rows: Ints
    scores: Floats
    titled: Ints  # those of the rows that hold it in the title


class _Cache:
    """Drops what was used longest ago once it holds too many bytes."""

    def __init__(self) -> None:
        self._items: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            if key not in self._items:
                return None
            self._items.move_to_end(key)
            return self._items[key][0]

    def put(self, key: Hashable, value: Any, size: int) -> None:
        size += 1000  # the key and the array headers, so that unknown words cannot pile up
        with self._lock:
            self._bytes += size - self._items.pop(key, (None, 0))[1]
            self._items[key] = value, size
            while self._bytes > CACHE_BYTES:
                self._bytes -= self._items.popitem(last=False)[1][1]


class Snapshot:
    """Never changes, so threads may share it. It takes over what the one before had opened and cached."""

    def __init__(self, folder: Path | None, before: Snapshot | None = None) -> None:
        self.segments: list[store.Segment] = []
        self.is_whole = folder is not None
        self._cache: _Cache = before._cache if before else _Cache()
        self._token = object()
        self._columns: dict[str, np.ndarray] = {}
        opened = {segment.name: segment for segment in before.segments} if before else {}
        deleted = []
        for entry in store.entries(folder) if folder else ():
            try:
                self.segments.append(opened.get(entry.name) or store.Segment(entry))
                deleted.append(entry.deleted)
            except store.DamagedIndex as damage:
                self._note(damage)
        self._names = tuple(segment.name for segment in self.segments)
        self._firsts = np.cumsum([0, *(len(segment.arrays["id"]) for segment in self.segments)])
        self.ids: Ints = self.column("id")
        self.live: Mask = np.ones(len(self.ids), dtype=bool)
        for first, rows in zip(self._firsts, deleted, strict=False):
            self.live[first + rows] = False
        self.size = int(self.live.sum())

    def _note(self, damage: store.DamagedIndex) -> None:
        if self.is_whole:
            logger.info("Searching without a part of the index: %s", damage)
        self.is_whole = False

    def column(self, name: str) -> np.ndarray:
        if name not in self._columns:
            self._columns[name] = np.concatenate([s.arrays[name] for s in self.segments] or [_NOTHING])
        return self._columns[name]

    def take(self, name: str, rows: Ints) -> np.ndarray:
        """Some rows of an array that is too wide to copy at every commit."""
        owners = self._firsts.searchsorted(rows, side="right") - 1
        within = (rows - self._firsts[owners]).tolist()
        arrays = [segment.arrays[name] for segment in self.segments]
        return np.array([arrays[owner][row] for owner, row in zip(owners.tolist(), within, strict=True)])

    @cached_property
    def passages(self) -> Ints:
        """Three arrays: each passage's first occurrence, its page, and the character at which it starts."""
        return self._joined("passages", 3, ROW_SHIFT)

    @cached_property
    def courses(self) -> Ints:
        """Two arrays: rows, and the courses that they are in."""
        return self._joined("courses", 2, 0)

    def _joined(self, name: str, width: int, shift: int) -> Ints:
        """Tables whose first column counts rows from the start of its own segment."""
        tables = [np.empty((width, 0), dtype=np.int64)]
        for segment, first in zip(self.segments, self._firsts, strict=False):
            tables.append(segment.arrays[name].T.copy())
            tables[-1][0] += first << shift
        return np.concatenate(tables, axis=1)

    def mask(self, rows: Ints) -> Mask:
        marked = np.zeros(len(self.ids), dtype=bool)
        marked[rows] = True
        return marked

    @cached_property
    def unit_weights(self) -> Floats:
        """What one occurrence counts for, at row × 4 + field: weight / (1 − b + b · length / mean length)."""
        lengths = self.column("lengths").reshape(-1, len(Field))
        counted = lengths[self.live]
        means = counted.sum(axis=0).clip(min=1) / np.count_nonzero(counted, axis=0).clip(min=1)
        return (FIELD_WEIGHT / (1 - FIELD_B + FIELD_B * lengths / means)).astype(np.float32).ravel()

    def occurrences(self, phrase: Phrase) -> Ints:
        """Where the phrase starts, in order. Deleted rows are among them."""
        if len(phrase) == 1:
            return self._term_occurrences(phrase[0][0])
        found = self._cache.get((self._names, phrase))
        if found is None:
            # Start from the rarest of the first few. A long phrase that is nowhere then reads no more terms.
            terms = sorted(phrase[:6], key=lambda term: len(self._term_occurrences(term[0])))
            found = self._term_occurrences(terms[0][0]) - terms[0][1]
            for term, offset in (*terms[1:], *phrase[6:]):
                if not len(found) or not len(others := self._term_occurrences(term)):
                    found = _NOTHING
                    break
                wanted = found + offset
                found = found[others.take(others.searchsorted(wanted), mode="clip") == wanted]
            self._cache.put((self._names, phrase), found, found.nbytes)
        return found

    def _term_occurrences(self, term: str) -> Ints:
        names, found = self._cache.get(term) or ((), _NOTHING)
        if names == self._names:
            return found
        # Commits change the small segments at the end, so what was read from the others still holds.
        same = 0
        while same < min(len(names), len(self._names)) and names[same] == self._names[same]:
            same += 1
        parts = [found[: found.searchsorted(self._firsts[same] << ROW_SHIFT)]]
        for segment, first in zip(self.segments[same:], self._firsts[same:], strict=False):
            try:
                parts.append(segment.occurrences(term) + (first << ROW_SHIFT))
            except store.DamagedIndex as damage:
                self._note(damage)
        found = np.concatenate(parts)
        self._cache.put(term, (self._names, found), found.nbytes)
        return found

    def rows_with(self, phrase: Phrase) -> Ints:
        return self.postings(((phrase, 1.0),)).rows

    def postings(self, wordings: Wordings) -> Postings:
        """score = f · (k₁ + 1) / (f + k₁), where f sums the weights of the occurrences."""
        postings: Postings | None = self._cache.get((self._token, wordings))
        if postings is None:
            each = [self.occurrences(phrase) for phrase, _ in wordings]
            found = np.concatenate(each)
            weights = np.repeat([weight for _, weight in wordings], [len(part) for part in each])
            if len(each) > 1:
                order = found.argsort(kind="stable")
                found, weights = found[order], weights[order]
            weights *= self.unit_weights[found >> (ROW_SHIFT - 2)]
            starts = run_starts(found >> ROW_SHIFT)
            firsts, frequency = found[starts], np.add.reduceat(weights, starts)
            live = self.live[firsts >> ROW_SHIFT]
            firsts, frequency = firsts[live], frequency[live]
            rows = firsts >> ROW_SHIFT
            scores = saturated(frequency).astype(np.float32)
            postings = Postings(rows, scores, rows[field_of(firsts) == Field.TITLE])
            self._cache.put((self._token, wordings), postings, 14 * len(rows))
        return postings

    def spellings(self) -> list[list[str]]:
        """Those of the large segments, which seldom change and share most words; and those of the rest."""
        large = [segment for segment in self.segments if len(segment.arrays["spellings"]) > 100_000]
        lists = []
        for segments in (large, [segment for segment in self.segments if segment not in large]):
            key = (SPELLING, *(segment.name for segment in segments))
            if (words := self._cache.get(key)) is None:
                words = list({word for segment in segments for word in segment.spellings()})
                self._cache.put(key, words, 70 * len(words))
            lists.append(words)
        return lists

    @cached_property
    def keyword_idf(self) -> Floats:
        counts = np.asarray(sum(segment.keyword_rows for segment in self.segments))
        return np.log((len(self.ids) + 1) / (counts + 0.5)).astype(np.float32)


def saturated(frequency: np.ndarray) -> Floats:
    return frequency * (K1 + 1) / (frequency + K1)
