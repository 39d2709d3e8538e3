"""Taking the text from stored files, and telling owners where that fails."""

from itertools import batched

from django.db import transaction
from django.db.models import F

from accounts.actors import Actor, require_system
from resources.models import Notification, StoredFile, TextPage, Version
from resources.models.files import EXPLANATIONS
from resources.services.changes import BATCH, announce_change
from resources.services.notifications import notify
from resources.services.previews import THUMBNAIL, contents_of, keep


def extract_text(*, actor: Actor, file_id: int) -> None:
    require_system(actor)
    if file := StoredFile.objects.filter(pk=file_id, is_read=False).first():
        _read(file)
    # Only after the text is committed, so that a resource which is saved meanwhile cannot miss it.
    with transaction.atomic():
        if holders := set(Version.objects.filter(file=file_id).values_list("resource", flat=True)):
            announce_change(holders)


def tell_of_problems(resource_ids: list[int]) -> None:
    """Once for each resource and file, whether the reading or the saving of the resource came last."""
    for batch in batched(resource_ids, BATCH, strict=False):
        troubled = Version.objects.filter(
            resource__in=batch,
            number=F("resource__latest_version"),
            file__problem__gt="",
        )
        for version in troubled.select_related("resource", "file"):
            assert version.file
            message, resource = EXPLANATIONS[version.file.problem], version.resource
            told = Notification.objects.filter(
                resource=resource, message=message, values__file=version.file_id
            )
            if not told.exists():
                people = filter(None, [resource.owner_id, version.author_id])
                notify(people, message, resource=resource, name=version.file_name, file=version.file_id)


def _read(file: StoredFile) -> None:
    contents = contents_of(file)
    if contents.thumbnail:
        keep(file, THUMBNAIL, contents.thumbnail)
    with transaction.atomic():
        is_first = StoredFile.objects.filter(pk=file.pk, is_read=False).update(
            is_read=True,
            problem=contents.problem or "",
            page_count=contents.page_count,
            seconds=contents.seconds,
            has_thumbnail=bool(contents.thumbnail),
        )
        if is_first:
            file.text_pages.all().delete()
            TextPage.objects.bulk_create(
                TextPage(file=file, number=number, text=page.text, html=page.html)
                for number, page in enumerate(contents.pages, 1)
                if page.text.strip()
            )
