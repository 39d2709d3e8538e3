"""What Django's storage lacks, alike for the home folder and for a bucket."""

import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from django.core.files.storage import FileSystemStorage, default_storage

CHUNK = 2**20
AT_ONCE = 8


def is_local() -> bool:
    return isinstance(default_storage, FileSystemStorage)


def open_stretch(name: str, span: range) -> IO[bytes]:
    """Ready to read from the span's start. A bucket sends no more than the span."""
    if not is_local():
        return _bucket().open_stretch(name, span.start, span.stop)
    file = default_storage.open(name)
    file.seek(span.start)
    return file


def copy_out(name: str, path: Path) -> None:
    with default_storage.open(name) as stored, path.open("wb") as copy:
        shutil.copyfileobj(stored, copy, CHUNK)


def delete_folder(folder: str) -> None:
    with suppress(FileNotFoundError):
        names = [f"{folder}/{name}" for name in default_storage.listdir(folder)[1]]
        list(side_by_side(default_storage.delete, names))
        if is_local():  # A bucket has no folders, only names with slashes.
            default_storage.delete(folder)


def drop_unfinished_uploads(before: datetime) -> None:
    if not is_local():
        _bucket().drop_unfinished(before)


def side_by_side[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, a few items ahead, since a small file in a bucket is mostly waiting. Not for the database."""
    with ThreadPoolExecutor(AT_ONCE) as pool:
        begun: deque[Future[Result]] = deque()
        for item in items:
            begun.append(pool.submit(work, item))
            if len(begun) == AT_ONCE:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()


def _bucket() -> Any:
    """A `bucket.Bucket`, which is not imported since boto3 is large."""
    return default_storage
