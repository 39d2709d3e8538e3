"""Stored files as paths on this machine, which the libraries that read them need."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.files.storage import default_storage

from portal.core.home import home_folder, trim_folder
from portal.core.storage import copy_out, is_local
from resources.models import StoredFile

MOST_KEPT_BYTES = 2 * 2**30
# A class that opens one file together waits for one copy. By the first digits of its hash.
_copying = [threading.Lock() for _ in range(256)]


@contextmanager
def on_disk(file: StoredFile, *, keep: bool = False) -> Iterator[str]:
    """The stored file itself, or a copy from the bucket. With `keep`, this host holds on to that for a while."""
    if is_local():
        stored = Path(default_storage.path(file.storage_name))
        stored.stat()  # A missing file must not pass for a damaged one.
        yield str(stored)
        return
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        path = Path(scratch, "file")
        if keep:
            _link_to_kept_copy(file, path)
        else:
            copy_out(file.storage_name, path)
        yield str(path)


def _link_to_kept_copy(file: StoredFile, path: Path) -> None:
    """A link, so that the bytes stay while they are read even if the copy has to make room."""
    kept = home_folder("cache", "files") / file.sha256
    with _copying[int(file.sha256[:2], 16)]:
        with suppress(FileNotFoundError):
            if kept.stat().st_size == file.size:
                os.utime(kept)
                path.hardlink_to(kept)
                return
            kept.unlink()
        trim_folder(kept.parent, most_bytes=MOST_KEPT_BYTES - file.size)
        copy_out(file.storage_name, path)
        with suppress(FileExistsError):
            kept.hardlink_to(path)
