"""Putting uploaded bytes into storage."""

import errno
import hashlib
import logging
import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import SYSTEM, Actor
from portal.core.errors import ServerError
from portal.core.storage import CHUNK, is_local
from resources.models import StoredFile
from resources.selectors.allowance import check_room, check_size, files_saved_by, no_room_on_disk
from resources.signals import file_stored

logger = logging.getLogger(__name__)

LONGEST_NAME = 255


def store_upload(*, actor: Actor, upload: File) -> dict[str, object]:
    """Store it, and return the details that make a resource hold it. Call it outside a transaction: it is slow."""
    name = _tidy_name(upload.name or "")
    check_size(upload.size or 0)
    with full_disk_refused(), spooled(upload) as whole:
        with Path(whole.temporary_file_path()).open("rb") as stream:
            digest, size = hashlib.file_digest(stream, "sha256").hexdigest(), stream.tell()
        if actor is not SYSTEM and not files_saved_by(actor).filter(sha256=digest).exists():
            check_room(actor, size)
        # The row comes first, so that the sweep spares these bytes now and finds them if the upload dies.
        with transaction.atomic():
            StoredFile.objects.filter(sha256=digest, versions=None).update(stored_at=timezone.now())
            file, _is_new = StoredFile.objects.get_or_create(
                sha256=digest,
                suffix=PurePosixPath(name).suffix[1:].lower()[:20],
                defaults={"size": size},
            )
        put(file.storage_name, whole)
    if not file.is_read:
        with transaction.atomic():
            file_stored.send(StoredFile, file=file)
    return {"file_id": file.pk, "file_name": name}


@contextmanager
def spooled(content: File) -> Iterator[TemporaryUploadedFile]:
    """The content as a temporary file, which storage on disk takes by renaming it: whole or not at all."""
    if isinstance(content, TemporaryUploadedFile):
        yield content
        return
    with TemporaryUploadedFile("file", None, 0, None) as copy:
        for chunk in content.chunks(CHUNK):
            copy.write(chunk)
        copy.size = copy.tell()
        copy.flush()
        yield copy


def put(name: str, whole: TemporaryUploadedFile) -> None:
    """A name stands for its content, so what is there already is kept unless it was cut short."""
    with suppress(FileNotFoundError):
        if default_storage.size(name) == whole.size:
            return
        default_storage.delete(name)
    os.fsync(whole.fileno())
    if (saved := default_storage.save(name, whole)) != name:  # Someone else was quicker with the same bytes.
        default_storage.delete(saved)
    if is_local():  # The bytes are on the disk, and now their name is.
        folder = os.open(Path(default_storage.path(name)).parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def full_disk_refused() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise no_room_on_disk() from error


@contextmanager
def missing_file_refused() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        logger.error("A stored file is missing; `studyshelf doctor` names it: %s", error)
        raise ServerError(_("This file is missing from the portal’s storage. Tell an admin.")) from error


def _tidy_name(given: str) -> str:
    """Without folders or control characters, with accents composed as on Windows, and short enough to keep."""
    name = unicodedata.normalize("NFC", given.replace("\\", "/").rpartition("/")[2])
    name = "".join(letter for letter in name if letter.isprintable() or unicodedata.category(letter) == "Zs")
    suffix = PurePosixPath(name).suffix[:21]
    return (name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - len(suffix)] + suffix) or "file"
