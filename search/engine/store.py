"""The index on disk. This is the only module that knows Whoosh.

Whoosh keeps the term dictionary, the postings, deletions, the write lock and atomic commits. Postings go
to its codec already sorted and come back a block at a time, which needs a few of its private names; its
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

from search.engine.documents import Inverted
from search.engine.terms import ROW_SHIFT, Ints

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", 'invalid escape sequence|"is" with a literal')
    from whoosh import fields, formats, index, writing
    from whoosh.codec.whoosh3 import W3Codec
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
    except (MemoryError, DamagedIndex):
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

    @cached_property
    def spellings(self) -> list[str]:
        return self.arrays["spellings"].tobytes().decode().split()

    def occurrences(self, term: str) -> Ints:
        steps: list[tuple[int, ...]] = []
        places: list[bytes] = []
        with self._lock, _reading(self.name):
            try:
                blocks = self._terms.matcher(_FIELD, term.encode(), _FORMAT)
            except TermNotFound:
                return np.empty(0, dtype=np.int64)
            while blocks.is_active():
                blocks._read_data()
                steps.append(blocks._data[0])
                places += blocks._data[2]
                blocks._next_block()
            rows = np.concatenate([np.fromiter(block, np.int64, len(block)).cumsum() for block in steps])
            counts = np.fromiter(map(len, places), np.int64, len(places)) >> 2
            return (rows << ROW_SHIFT).repeat(counts) | np.frombuffer(b"".join(places), "<u4")


class _Writer(writing.SegmentWriter):
    inverted: Inverted

    def _flush_segment(self) -> None:
        self.perdocwriter.close()
        terms, add = self.fieldwriter, self.fieldwriter.add
        terms.start_field(_FIELD, self.schema[_FIELD])
        for term, rows, places in self.inverted.postings():
            terms.start_term(term.encode())
            for row, packed in zip(rows, places, strict=True):
                add(row, 1, packed, 1)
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
    writer = _Writer(opened, codec=W3Codec(blocklimit=8192, compression=0), compound=False)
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
