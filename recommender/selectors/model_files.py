"""A run's files are kept in Django's storage. Each host maps a copy of its own into memory."""

import tempfile
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from portal.core.home import home_folder
from portal.core.storage import copy_out
from recommender.engine import storage
from recommender.models import Run


def storage_name(key: UUID, name: str) -> str:
    return f"{Run(key=key).folder}/{name}"


def cached_path(key: UUID, name: str) -> Path:
    return home_folder("cache", "models", key.hex) / name


def read_file[Saved](key: UUID, name: str, kind: type[Saved]) -> Saved:
    """Raises DamagedModel if neither this host's copy nor the one in storage is whole, and Unavailable."""
    path = cached_path(key, name)
    with suppress(storage.DamagedModel):
        return storage.load(path, kind)
    with suppress(FileNotFoundError), tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, name)
        copy_out(storage_name(key, name), draft)
        draft.replace(path)
    return storage.load(path, kind)
