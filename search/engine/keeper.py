"""Keeps an index level with its source: quick steps for fresh changes, rebuilds for the rest."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Protocol

from search.engine.documents import Document
from search.engine.folders import Indexes
from search.engine.writer import QUICK, Writer

# More changes than this at once are left to a rebuild, so that they never hold up a fresh one.
MOST_PENDING = 1500
_STEP = 500

Progress = Callable[[Iterator[Document], int], Iterable[Document]]


class Source(Protocol):
    def stamps(self) -> dict[int, int]:
        """The stamp of every document, by id."""

    def changes(self) -> Collection[int]:
        """The ids that have changed since this was last called."""

    def is_in_doubt(self) -> bool:
        """Whether, since this was last called, stamps may have moved that `changes` does not know of."""

    def count(self) -> int: ...

    def documents(self, ids: Sequence[int]) -> Iterator[Document]:
        """Those that still exist."""


class Keeper:
    """The one writer of the current index."""

    def __init__(self, indexes: Indexes, source: Source) -> None:
        self.indexes = indexes
        self.source = source
        self._writer: Writer | None = None
        self._pending: dict[int, None] = {}  # oldest first
        self._is_behind = False

    @property
    def wants_rebuild(self) -> bool:
        writer = self._writer
        return writer is not None and (
            self._is_behind or writer.needs_compacting or self.indexes.is_outdated(writer.folder)
        )

    def step(self) -> bool:
        """About a second of work at most, the freshest first. False when there was none."""
        writer, is_new = self._open()
        is_damaged = writer.heal()
        self._note(self.source.changes())
        # What was deleted outright leaves no change behind, only a count that is short.
        is_short = not self._pending and not self._is_behind and self.source.count() != len(writer)
        if self.source.is_in_doubt() or is_new or is_damaged or is_short:
            self._is_behind = False
            self._note(writer.differences(self.source.stamps()))
        if self._pending:
            for id_ in self._write(writer, list(islice(reversed(self._pending), _STEP))):
                del self._pending[id_]
            return True
        if crowded := writer.to_merge():
            self._write(writer, crowded)
        return bool(crowded)

    def _open(self) -> tuple[Writer, bool]:
        folder = self.indexes.current()
        if self._writer is not None and folder in (None, self._writer.folder):
            if folder is None:
                self._writer.heal()
                self.indexes.publish(self._writer.folder)
            return self._writer, folder is None
        if folder is None:
            folder = Writer.create(self.indexes.new_folder()).folder
            self.indexes.publish(folder)
        with self.indexes.rebuilding(wait=False) as is_idle:
            if is_idle:
                self.indexes.prune()
        self._writer = Writer(folder)
        return self._writer, True

    def _note(self, ids: Collection[int]) -> None:
        if len(ids) > MOST_PENDING:
            self._is_behind = True
            return
        for id_ in sorted(ids):
            self._pending.pop(id_, None)
            self._pending[id_] = None

    def _write(self, writer: Writer, ids: list[int]) -> list[int]:
        """Returns the ids that it got through."""
        documents = self.source.documents(ids)
        written = writer.write(documents, QUICK)
        if next(documents, None) is not None:
            return written
        writer.delete(set(ids).difference(written))
        return ids


def rebuild(
    indexes: Indexes, source: Source, *, reuse: bool = False, progress: Progress | None = None
) -> int:
    """Builds a new index while the current one serves, and returns its size. `reuse` keeps large segments."""
    with indexes.rebuilding(wait=True):
        indexes.prune()
        old, writer = indexes.current(), Writer.create(indexes.new_folder())
        if reuse and old and not indexes.is_outdated(old):
            # Segments never change, so links will do. What the keeper deletes meanwhile counts as damage.
            for path in [*old.glob("*.toc"), *old.glob("*_*.*")]:
                with suppress(OSError):
                    os.link(path, writer.folder / path.name)
            writer.heal()
            writer.keep_only_settled()
        # The later rounds take what changed during the one before.
        for is_first in (True, False, False):
            stamps = source.stamps()
            stale = writer.differences(stamps)
            writer.delete(stale.difference(stamps))
            ids = sorted(stale.intersection(stamps))
            documents = source.documents(ids)
            writer.write_all(progress(documents, len(ids)) if progress and is_first else documents)
            if not stale:
                break
        indexes.publish(writer.folder)
        indexes.prune()
        return len(writer)
