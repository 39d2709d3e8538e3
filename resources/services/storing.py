"""Putting uploaded bytes into storage."""

import hashlib
from pathlib import PurePath

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from accounts.actors import Actor
from resources.models import StoredFile
from resources.signals import file_stored


def store_upload(*, actor: Actor, upload: File) -> dict[str, object]:
    """Store it, and return the details that make a resource hold it. Call it outside a transaction: it is slow."""
    name = PurePath(upload.name or "file")
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    wanted = StoredFile(sha256=digest.hexdigest(), suffix=name.suffix[1:21].lower(), size=upload.size)
    if not default_storage.exists(wanted.storage_name):
        default_storage.save(wanted.storage_name, upload)
    with transaction.atomic():
        file, is_new = StoredFile.objects.get_or_create(
            sha256=wanted.sha256, suffix=wanted.suffix, defaults={"size": wanted.size}
        )
        if is_new:
            file_stored.send(StoredFile, file=file)
    return {"file_id": file.pk, "file_name": name.name}
