"""Clearing away files that no version holds, and what dead uploads left behind."""

from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from accounts.actors import Actor, require_system
from portal.core.storage import delete_folder, drop_unfinished_uploads
from resources.models import StoredFile, Version

# Far longer than it takes from storing a file to saving its version.
GRACE = timedelta(days=1)


def sweep_files(*, actor: Actor) -> None:
    require_system(actor)
    long_ago = timezone.now() - GRACE
    unheld = StoredFile.objects.filter(
        ~Exists(Version.objects.filter(file=OuterRef("pk"))), stored_at__lt=long_ago
    )
    for file in list(unheld):
        delete_folder(file.previews_folder)  # They can be made again, so this needs no lock.
        # The row is held until the bytes are gone, so a new upload of them waits and then stores them again.
        with transaction.atomic():
            if unheld.select_for_update().filter(pk=file.pk).first():
                file.delete()
                if not StoredFile.objects.filter(sha256=file.sha256).exists():
                    default_storage.delete(file.storage_name)
    drop_unfinished_uploads(long_ago)
