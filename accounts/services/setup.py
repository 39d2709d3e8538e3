"""The choices that admins make for the whole portal."""

import secrets
from base64 import b64encode

from django.core.files import File
from django.db import transaction

from accounts.actors import Actor, require
from accounts.models import Permission
from portal.core import audit
from portal.core.branding.logos import redrawn
from portal.core.models import Branding, SiteSettings
from portal.core.signals import settings_changed
from portal.core.validation import validate


@transaction.atomic
def change_site_settings(*, actor: Actor, **choices: object) -> None:
    require(actor, Permission.MANAGE_PORTAL)
    SiteSettings.objects.update_or_create(pk=1, defaults=choices)
    audit.record(actor, "settings.changed", "", **choices)
    settings_changed.send(SiteSettings)


def change_branding(
    *, actor: Actor, name: str, name_zh: str, colour: str, logo: File | None = None, remove_logo: bool = False
) -> None:
    """Without a new logo, the old one stays unless it is removed."""
    require(actor, Permission.MANAGE_PORTAL)
    pictures = redrawn(logo) if logo else (b"", b"") if remove_logo else None
    with transaction.atomic():
        row = Branding.current()
        # Names go into the headers of mail, where a line break would start another header.
        row.name, row.name_zh = " ".join(name.split()), " ".join(name_zh.split())
        row.colour, row.stamp = colour.lower(), secrets.token_hex(8)
        if pictures:
            row.logo, row.icon = (b64encode(picture).decode() for picture in pictures)
        validate(row)
        row.save()
        details = {"name": row.name, "name_zh": row.name_zh, "colour": row.colour, "logo": bool(row.logo)}
        audit.record(actor, "settings.changed", "", **details)
