"""The log of who changed what."""

from collections.abc import Iterable
from typing import Protocol

from django.db.models import Model

from portal.core.models import AuditEntry


class Named(Protocol):
    def get_username(self) -> str: ...


def record(actor: Named, action: str, target: Model | str = "", **details: object) -> None:
    """Call inside the transaction that makes the change. `action` reads "thing.verbed"."""
    if isinstance(target, Model):
        details["id"] = target.pk
    AuditEntry.objects.create(
        actor=actor.get_username(), action=action, target=str(target)[:300], details=details
    )


def record_each(actor: Named, action: str, targets: Iterable[str], **details: object) -> None:
    name = actor.get_username()
    AuditEntry.objects.bulk_create(
        AuditEntry(actor=name, action=action, target=target, details=details) for target in targets
    )
