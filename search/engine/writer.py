"""Changes one index. Segments are joined by writing their documents again from the source."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from search.engine import store
from search.engine.documents import MOST_ROWS, Batch, Document
from search.engine.terms import Ints, Mask

logger = logging.getLogger(__name__)

# In positions. A quick segment takes about a second to write; a full one, a few hundred MB of memory.
QUICK = 100_000
FULL = 6_000_000
MOST_UNTIDY = 12


@dataclass
class _Part:
    entry: store.Entry
    touched: object
    ids: Ints
    stamps: Ints
    sizes: Ints

    @property
    def live(self) -> Mask:
        live = np.ones(len(self.ids), dtype=bool)
        live[self.entry.deleted] = False
        return live

    @property
    def size(self) -> int:
        return int(self.sizes[self.live].sum())

    @property
    def is_wasteful(self) -> bool:
        return bool(self.size * 2 < self.sizes.sum())

    @property
    def is_settled(self) -> bool:
        """Large enough, and alive enough, that writing it again would gain little."""
        return (self.size > FULL // 4 or len(self.ids) > MOST_ROWS // 2) and not self.is_wasteful


class Writer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._parts: list[_Part] = []
        self._generation = 0

    @classmethod
    def create(cls, folder: Path) -> Writer:
        store.create(folder)
        return cls(folder)

    def heal(self) -> bool:
        """Catches up with the files. Drops damaged segments, and says whether anything was damaged."""
        known = {part.entry.name: part for part in self._parts}
        try:
            entries = store.entries(self.folder)
        except store.DamagedIndex as damage:
            logger.warning("Writing the index's table of contents again: %s", damage)
            store.restore(self.folder, [part.entry for part in self._parts], self._generation)
            self.heal()
            return True
        self._generation = store.generation(self.folder)
        self._parts, damaged = [], []
        for entry in entries:
            try:
                touched, part = entry.touched(), known.get(entry.name)
                if part is None or part.touched != touched:
                    entry.verify()
                    arrays = entry.arrays("id", "stamp", "lengths")
                    part = _Part(
                        entry, touched, arrays["id"], arrays["stamp"], arrays["lengths"].sum(axis=1) + 1
                    )
                part.entry = entry
                self._parts.append(part)
            except store.DamagedIndex as damage:
                logger.warning("Writing a damaged part of the index again: %s", damage)
                damaged.append(entry.name)
        if damaged:
            store.commit(self.folder, None, {}, damaged)
        return bool(damaged)

    def __len__(self) -> int:
        return sum(len(part.ids) - len(part.entry.deleted) for part in self._parts)

    def differences(self, stamps: Mapping[int, int]) -> set[int]:
        """The ids that are missing from the index, have another stamp there, or are no longer wanted."""
        held = {
            pair
            for part in self._parts
            for pair in zip(part.ids[part.live].tolist(), part.stamps[part.live].tolist(), strict=True)
        }
        return {id_ for id_, _ in held.symmetric_difference(stamps.items())}

    def write(self, documents: Iterator[Document], room: int) -> list[int]:
        """Takes documents until one segment is full, replaces what had their ids, and returns the ids."""
        batch = Batch()
        while batch.has_room(room) and (document := next(documents, None)):
            batch.add(document)
        if batch.ids:
            self._commit(batch, batch.ids)
        return batch.ids

    def write_all(self, documents: Iterable[Document]) -> None:
        """No id may come twice."""
        remaining = iter(documents)
        while self.write(remaining, FULL):
            pass

    def delete(self, ids: Collection[int]) -> None:
        self._commit(None, ids)

    def _commit(self, batch: Batch | None, replaced: Collection[int]) -> None:
        ids = np.fromiter(replaced, dtype=np.int64)
        deleted = {part.entry.name: (np.isin(part.ids, ids) & part.live).nonzero()[0] for part in self._parts}
        if batch or any(map(len, deleted.values())):
            store.commit(self.folder, batch.invert() if batch else None, deleted, ())
            self.heal()

    def to_merge(self) -> list[int]:
        """Ids to write again as one quick segment, which empties their small or mostly deleted ones."""
        chosen: list[_Part] = []
        total = 0
        for part in sorted(self._parts, key=lambda part: part.size):
            # Joining like with like writes each document a logarithmic number of times.
            is_alike = not chosen or part.size <= 2 * total + 1000
            if total + part.size < QUICK and (is_alike or part.is_wasteful):
                chosen.append(part)
                total += part.size
        if len(chosen) < 2 and not any(part.is_wasteful for part in chosen):
            return []
        return [id_ for part in chosen for id_ in part.ids[part.live].tolist()]

    @property
    def needs_compacting(self) -> bool:
        """There is more to tidy than quick merges can do."""
        large = [part for part in self._parts if part.size >= QUICK // 2 and not part.is_settled]
        return len(large) > MOST_UNTIDY or any(part.is_wasteful and part.size >= QUICK for part in large)

    def keep_only_settled(self) -> None:
        store.commit(self.folder, None, {}, [part.entry.name for part in self._parts if not part.is_settled])
        self.heal()
