"""The log of who changed what."""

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
