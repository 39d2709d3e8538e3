"""Unpacking a large ZIP in a worker, and telling its sender how that went."""

from collections import Counter
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.actors import Actor, require_system
from accounts.models import User
from portal.core.errors import DomainError, NotFound, Unavailable
from resources.models import StoredFile
from resources.services.notifications import notify
from resources.services.uploading import Batch, Outcome, add_entries

MOST_FAILURES_NAMED = 20
UNPACKED = gettext_noop(
    "“%(name)s” is unpacked. Added: %(added)d. Already there: %(duplicate)d. Failed: %(failed)d."
)
NOT_ADDED = gettext_noop("“%(name)s” was not added. %(reason)s")


def unpack_zip(
    *, actor: Actor, user_id: int, file_id: int, name: str, batch: dict[str, Any], language: str
) -> None:
    require_system(actor)
    if not (sender := User.objects.filter(pk=user_id).first()):
        return
    with translation.override(language):
        try:
            outcomes = _outcomes(sender, file_id, Batch.from_json(batch))
        except Unavailable:
            raise
        except DomainError as refusal:
            outcomes = [Outcome(name, "failed", message=refusal.message)]
    counts, link = Counter(outcome.status for outcome in outcomes), reverse("resources:own")
    with transaction.atomic():
        for outcome in [each for each in outcomes if each.status == "failed"][:MOST_FAILURES_NAMED]:
            notify([user_id], NOT_ADDED, link=link, name=outcome.path, reason=outcome.message)
        totals: dict[str, Any] = {status: counts[status] for status in ("added", "duplicate", "failed")}
        notify([user_id], UNPACKED, link=link, name=name, **totals)


def _outcomes(sender: User, file_id: int, batch: Batch) -> list[Outcome]:
    if not (file := StoredFile.objects.filter(pk=file_id).first()):
        raise NotFound(_("It waited for more than a day, and has been cleared away. Send it again."))
    with default_storage.open(file.storage_name) as stored:
        return list(add_entries(actor=sender, batch=batch, archive=stored))
