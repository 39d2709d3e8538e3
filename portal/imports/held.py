"""Uploaded tables, held in storage between their preview and their import."""

import io
import secrets
from contextlib import suppress
from datetime import timedelta

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, require_system, signed_in
from portal.core.errors import NotFound, Unavailable

FOLDER = "imports"
HELD_FOR = timedelta(hours=6)


def hold(actor: Actor, upload: File) -> str:
    key = secrets.token_hex(16)
    default_storage.save(_name(actor, key), upload)
    return key


def open_held(actor: Actor, key: str) -> io.BytesIO:
    with suppress(FileNotFoundError):
        if len(key) == 32 and key.isascii() and key.isalnum():
            with default_storage.open(_name(actor, key)) as file:
                return io.BytesIO(file.read())
    raise NotFound(_("This upload has been imported, or has expired. Upload the file again."))


def release(actor: Actor, key: str) -> None:
    with suppress(Unavailable):  # The import is done, and must not be reported as failed.
        default_storage.delete(_name(actor, key))


def clear_abandoned(*, actor: Actor) -> None:
    require_system(actor)
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(FOLDER)[1]:
            if default_storage.get_modified_time(f"{FOLDER}/{name}") < timezone.now() - HELD_FOR:
                default_storage.delete(f"{FOLDER}/{name}")


def _name(actor: Actor, key: str) -> str:
    """Only whoever uploaded a table can reach it."""
    return f"{FOLDER}/{signed_in(actor).pk}-{key}"
