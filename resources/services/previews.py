"""Pictures of files. They are derived: one that is missing from storage is made again when it is asked for."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import NamedTemporaryFile

from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from portal.core.errors import NotFound
from resources.formats import sandbox
from resources.formats.contents import Unreadable
from resources.models import StoredFile
from resources.services.storing import put, spooled

THUMBNAIL = "thumbnail"
# A page that uses up its time must not do so again for each reader. In the process, so that it needs no Redis.
_undrawable = LocMemCache("undrawable", {"TIMEOUT": 600})


def thumbnail_of(file: StoredFile) -> bytes:
    """For a file that `get_file` has let the actor open."""
    if file.has_thumbnail:
        if kept := _kept(file, THUMBNAIL):
            return kept
        with on_disk(file) as path:
            if picture := sandbox.read_contents(path, file.suffix).thumbnail:
                return keep(file, THUMBNAIL, picture)
    raise NotFound(_("This file has no such picture."))


def page_picture(file: StoredFile, number: int) -> bytes:
    """For a file that `get_file` has let the actor open."""
    if file.kind not in sandbox.PAINTERS or not 1 <= number <= file.page_count:
        raise NotFound(_("This file has no such picture."))
    if kept := _kept(file, number):
        return kept
    failure = f"{file.sha256}:{number}"
    if not _undrawable.get(failure):
        try:
            with on_disk(file) as path:
                return keep(file, number, sandbox.draw(path, file.suffix, number))
        except Unreadable:
            _undrawable.set(failure, True)
    raise NotFound(_("This page cannot be shown. Download the file to read it."))


def keep(file: StoredFile, name: str | int, picture: bytes) -> bytes:
    # With a full disk, people can still read.
    with suppress(OSError), spooled(ContentFile(picture)) as copy:
        put(f"{file.previews_folder}/{name}.webp", copy)
    return picture


@contextmanager
def on_disk(file: StoredFile) -> Iterator[str]:
    """A path to its bytes: the stored file itself, or a passing copy where storage is on another machine."""
    try:
        path = default_storage.path(file.storage_name)
    except NotImplementedError:
        path = ""
    with default_storage.open(file.storage_name) as stored:
        if path:
            yield path
            return
        with NamedTemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as copy:
            shutil.copyfileobj(stored, copy)
            copy.flush()
            yield copy.name


def _kept(file: StoredFile, name: str | int) -> bytes | None:
    with suppress(FileNotFoundError), default_storage.open(f"{file.previews_folder}/{name}.webp") as stored:
        return stored.read()
    return None
