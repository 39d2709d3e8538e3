from datetime import timedelta
from typing import Any

from django.dispatch import receiver

from accounts.actors import SYSTEM
from portal.core.jobs import job
from resources.models import StoredFile
from resources.services.extraction import extract_text, tell_of_problems
from resources.services.sweeping import sweep_files
from resources.signals import file_stored, resources_changed


@job()
def read_file(file_id: int) -> None:
    extract_text(actor=SYSTEM, file_id=file_id)


@job()
def unpack_zip(**arguments: Any) -> None:
    from resources.services import unpacking  # Here, since it loads NumPy.

    unpacking.unpack_zip(actor=SYSTEM, **arguments)


@job(every=timedelta(hours=6))
def sweep_storage() -> None:
    sweep_files(actor=SYSTEM)


@receiver(file_stored)
def _read_it(file: StoredFile, **_: Any) -> None:
    read_file.enqueue(file_id=file.pk)


@receiver(resources_changed)
def _tell_owners(resource_ids: list[int], **_: Any) -> None:
    tell_of_problems(resource_ids)
