"""Clearing away files that no version holds, and what dead uploads left behind."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from accounts.actors import Actor, require_system
from resources.models import StoredFile, Version

# Far longer than it takes from storing a file to saving its version.
GRACE = timedelta(days=1)


def sweep_files(*, actor: Actor) -> None:
    require_system(actor)
    long_ago = timezone.now() - GRACE
    unheld = StoredFile.objects.filter(
        ~Exists(Version.objects.filter(file=OuterRef("pk"))), stored_at__lt=long_ago
    )
    for file_id in list(unheld.values_list("pk", flat=True)):
        # The row is held until the bytes are gone, so a new upload of them waits and then stores them again.
        with transaction.atomic():
            if file := unheld.select_for_update().filter(pk=file_id).first():
                _delete(file)
    for path in Path(str(settings.FILE_UPLOAD_TEMP_DIR)).iterdir():
        with suppress(FileNotFoundError):
            if path.is_file() and path.stat().st_mtime < long_ago.timestamp():
                path.unlink()


def _delete(file: StoredFile) -> None:
    file.delete()
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(file.previews_folder)[1]:
            default_storage.delete(f"{file.previews_folder}/{name}")
        default_storage.delete(file.previews_folder)
    if not StoredFile.objects.filter(sha256=file.sha256).exists():
        default_storage.delete(file.storage_name)
