"""Every page shows the branding, so each process keeps it and looks for a change every few seconds."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import formataddr, parseaddr

from django.conf import settings
from django.db import DatabaseError
from django.db.models import QuerySet

from portal.core.models import Branding
from portal.core.prepared import prepared

LOOK_AGAIN_AFTER = 5.0  # seconds


@dataclass
class Kept:
    branding: Branding = field(default_factory=Branding)
    until: float = 0.0


kept = Kept()


def branding() -> Branding:
    if time.monotonic() >= kept.until:
        with suppress(DatabaseError):  # No page should fail for want of its colours.
            refreshed()
    return kept.branding


def refreshed() -> Branding:
    """As the database has it now."""
    kept.until = max(kept.until, time.monotonic() + LOOK_AGAIN_AFTER)
    if (_stamps().first() or "") != kept.branding.stamp:
        kept.branding = Branding.current()
    return kept.branding


def last_known() -> Branding:
    """Without the database, for the page that says that it has failed."""
    return kept.branding


def letterhead(subject: str) -> tuple[str, str]:
    """A mail's subject and sender, which name the university. A name in STUDYSHELF_MAIL_FROM stands."""
    university = branding().university
    name, address = parseaddr(settings.DEFAULT_FROM_EMAIL)
    return f"[{university}] {subject}" if university else subject, formataddr((name or university, address))


@prepared
def _stamps() -> QuerySet[Branding, str]:
    return Branding.objects.values_list("stamp", flat=True)
