"""Pictures of files. They are derived: one that is missing from storage is made again when it is asked for."""

from contextlib import suppress

from django.core.cache.backends.locmem import LocMemCache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from portal.core.errors import NotFound, Unavailable
from resources.formats import sandbox
from resources.formats.contents import Contents, Unreadable
from resources.models import StoredFile
from resources.services.copies import on_disk
from resources.services.storing import missing_file_refused, put, spooled

THUMBNAIL = "thumbnail"
# A page that uses up its time must not do so again for each reader. In the process, so that it needs no Redis.
_undrawable = LocMemCache("undrawable", {"TIMEOUT": 600})


def contents_of(file: StoredFile) -> Contents:
    if file.kind not in sandbox.READERS:  # Its suffix says all, so it is not fetched.
        return sandbox.read_contents("", file.suffix)
    with on_disk(file) as path:
        return sandbox.read_contents(path, file.suffix)


def thumbnail_of(file: StoredFile) -> bytes:
    """For a file that `get_file` has let the actor open."""
    if file.has_thumbnail:
        if kept := _kept(file, THUMBNAIL):
            return kept
        with missing_file_refused():
            if picture := contents_of(file).thumbnail:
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
            with missing_file_refused(), on_disk(file, keep=True) as path:
                return keep(file, number, sandbox.draw(path, file.suffix, number))
        except Unreadable:
            _undrawable.set(failure, True)
    raise NotFound(_("This page cannot be shown. Download the file to read it."))


def keep(file: StoredFile, name: str | int, picture: bytes) -> bytes:
    # With a full disk, people can still read.
    with suppress(OSError, Unavailable), spooled(ContentFile(picture)) as copy:
        put(f"{file.previews_folder}/{name}.webp", copy)
    return picture


def _kept(file: StoredFile, name: str | int) -> bytes | None:
    with suppress(FileNotFoundError), default_storage.open(f"{file.previews_folder}/{name}.webp") as stored:
        return stored.read()
    return None
