"""Putting a run's files into storage, where every host finds them, and taking them out."""

from uuid import UUID

from django.core.files import File
from django.core.files.storage import default_storage

from portal.core.storage import delete_folder, is_local
from recommender.engine import storage
from recommender.models import Run
from recommender.selectors.model_files import cached_path, storage_name


def write_file(key: UUID, name: str, content: object) -> None:
    path, stored = cached_path(key, name), storage_name(key, name)
    storage.save(content, path)
    if is_local():  # On disk, Django would give it another name than one from an attempt that was cut short.
        default_storage.delete(stored)
    with path.open("rb") as file:
        default_storage.save(stored, File(file))


def drop_file(key: UUID, name: str) -> None:
    default_storage.delete(storage_name(key, name))
    cached_path(key, name).unlink(missing_ok=True)


def drop_files(key: UUID) -> None:
    delete_folder(Run(key=key).folder)
