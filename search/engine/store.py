"""The index on disk. This is the only module that knows Whoosh.

Whoosh keeps the term dictionary, the postings, deletions, the write lock and atomic commits. Postings go
to its codec already sorted and come back a whole list at a time, which needs a few of its private names; its
version is pinned. Each segment has one more file, of NumPy arrays with a row for each document.
"""

import threading
import warnings
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from search.engine.documents import MOST_ROWS, Inverted, TermPostings
from search.engine.terms import ROW_SHIFT, Ints

with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
    from whoosh import fields, formats, index, writing
    from whoosh.codec.whoosh3 import W3PostingsWriter
    from whoosh.filedb.filestore import FileStorage
    from whoosh.reading import TermNotFound

_FIELD = "terms"
_FORMAT = formats.Format()
_SCHEMA = fields.Schema(**{_FIELD: fields.FieldType(_FORMAT, None)})
_ARRAYS = ".npz"
_NAME = "MAIN"


class DamagedIndex(Exception):
    """A file of the index is missing, or is not what was written."""


@contextmanager
def _reading(what: object) -> Iterator[None]:
    try:
        yield
    except MemoryError, DamagedIndex:
        raise
    except Exception as error:  # Whoosh raises anything from struct.error to a bare Exception
        raise DamagedIndex(f"{what}: {error!r}") from error


class Entry:
    """A segment as the table of contents lists it."""

    def __init__(self, folder: Path, segment: Any) -> None:
        self.folder = folder
        self.segment = segment
        self.name: str = segment.segment_id()
        self.deleted = np.fromiter(segment.deleted_docs(), dtype=np.int64)

    def arrays(self, *names: str) -> dict[str, np.ndarray]:
        with _reading(self.name), (self.folder / (self.name + _ARRAYS)).open("rb") as file:
            stored = np.load(file, allow_pickle=False)
            return {name: stored[name] for name in names or stored.files}

    def touched(self) -> tuple[tuple[int, int], ...]:
        """Changes whenever one of its files does."""
        with _reading(self.name):
            files = [(self.folder / name).stat() for name in self.segment.checksums]
            return tuple((file.st_size, file.st_mtime_ns) for file in files)

    def verify(self) -> None:
        with _reading(self.name):
            for name, checksum in self.segment.checksums.items():
                if _checksum(self.folder / name) != checksum:
                    raise DamagedIndex(f"{name} is not as it was written")


class Segment:
    """An open segment. It never changes, and stays readable after a commit has deleted its files."""

    def __init__(self, entry: Entry) -> None:
        self.name = entry.name
        self.arrays = entry.arrays()
        self._lock = threading.Lock()  # Whoosh's readers share one file position
        with _reading(self.name):
            self._terms = entry.segment.codec().terms_reader(FileStorage(str(entry.folder)), entry.segment)

    def __del__(self) -> None:
        if hasattr(self, "_terms"):
            self._terms.close()

    @cached_property
    def keyword_rows(self) -> Ints:
        """In how many rows each hash is a keyword."""
        return np.bincount(self.arrays["keywords"][self.arrays["keyword_counts"] > 0], minlength=1 << 16)

    def spellings(self) -> list[str]:
        return self.arrays["spellings"].tobytes().decode().split()

    def occurrences(self, term: str) -> Ints:
        with self._lock, _reading(self.name):
            try:
                block = self._terms.matcher(_FIELD, term.encode(), _FORMAT)
            except TermNotFound:
                return np.empty(0, dtype=np.int64)
            block._read_data()
            steps, counts, places = block._data
            rows = np.fromiter(steps, np.int64, len(steps)).cumsum() << ROW_SHIFT
            return rows.repeat(np.fromiter(counts, np.int64, len(counts))) | np.frombuffer(places, "<u4")


class _WholeLists(W3PostingsWriter):
    """Writes a term's postings as one block, with the places of all its rows in one string."""

    def add_all(self, postings: TermPostings) -> None:
        self._ids, self._steps, self._weights, self._places = postings
        self._maxweight, self._minlength, self._maxlength = max(self._weights), 1, 1

    def _mini_ids(self) -> list[int]:
        return self._steps

    def _mini_weights(self) -> list[int]:
        return self._weights

    def _mini_values(self) -> bytes:
        return self._places


class _Writer(writing.SegmentWriter):
    inverted: Inverted

    def _flush_segment(self) -> None:
        self.perdocwriter.close()
        terms = self.fieldwriter
        terms.start_field(_FIELD, self.schema[_FIELD])
        terms._postwriter = lists = _WholeLists(terms._postfile, blocklimit=MOST_ROWS, compression=0)
        for term, postings in self.inverted.postings():
            terms.start_term(term.encode())
            lists.add_all(postings)
            terms.finish_term()
        terms.finish_field()
        terms.close()
        folder, segment = Path(self.storage.folder), self.newsegment
        arrays: dict[str, Any] = self.inverted.arrays
        np.savez(folder / segment.make_filename(_ARRAYS), **arrays)
        segment.checksums = {name: _checksum(folder / name) for name in segment.list_files(self.storage)}


def create(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    index.create_in(str(folder), _SCHEMA, _NAME)


def restore(folder: Path, known: list[Entry], after: int) -> None:
    """Writes the table of contents anew, with a generation that no reader has seen."""
    folder.mkdir(parents=True, exist_ok=True)
    contents = index.TOC(_SCHEMA, [entry.segment for entry in known], max(after, generation(folder)) + 1)
    contents.write(FileStorage(str(folder)), _NAME)


def generation(folder: Path) -> int:
    """Grows with every commit."""
    with _reading(folder):
        return int(index.TOC._latest_generation(FileStorage(str(folder)), _NAME))


def entries(folder: Path) -> list[Entry]:
    with _reading(folder):
        return [
            Entry(folder, segment) for segment in index.TOC.read(FileStorage(str(folder)), _NAME).segments
        ]


def commit(
    folder: Path,
    inverted: Inverted | None,
    deleted: Mapping[str, Ints],
    dropped: Collection[str],
) -> None:
    """In one step: adds a segment, deletes rows of the segments named, and drops whole segments."""
    with _reading(folder):
        opened = index.open_dir(str(folder), _NAME)
    # Whoosh would copy a compound file into the memory of every process that opens it.
    writer = _Writer(opened, compound=False)
    try:
        for segment in writer.segments:
            for row in deleted.get(segment.segment_id(), ()):
                segment.delete_document(int(row))
        if inverted is not None:
            writer.inverted = inverted
            for _ in inverted.arrays["id"]:
                writer.add_document()
        writer.commit(
            mergetype=lambda _, segments: [
                s for s in segments if s.doc_count() and s.segment_id() not in dropped
            ]
        )
    finally:
        if not writer.is_closed:
            writer.writelock.release()


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
