"""A run's files are kept in Django's storage. Each host maps a copy of its own into memory."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from uuid import UUID

from django.core.files.storage import default_storage

from portal.core.home import home_folder
from recommender.engine import storage
from recommender.models import Run

Saved = TypeVar("Saved")


def storage_name(key: UUID, name: str) -> str:
    return f"{Run(key=key).folder}/{name}"


def cached_path(key: UUID, name: str) -> Path:
    return home_folder("cache", "models", key.hex) / name


def read_file(key: UUID, name: str, kind: type[Saved]) -> Saved:
    """Raises DamagedModel if neither this host's copy nor the one in storage is whole."""
    path = cached_path(key, name)
    with suppress(storage.DamagedModel):
        return storage.load(path, kind)
    with suppress(FileNotFoundError), tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, name)
        with default_storage.open(storage_name(key, name)) as stored, draft.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        draft.replace(path)
    return storage.load(path, kind)
