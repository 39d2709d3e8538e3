"""The first admin, and the choices that admins make for the whole portal."""

import secrets

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actors import SYSTEM, Actor, require, require_system
from accounts.models import Permission, Role, User
from accounts.selectors.people import admins
from accounts.services.accounts import create_account
from accounts.services.tokens import digest_of
from portal.core import audit
from portal.core.errors import NotFound
from portal.core.models import SiteSettings
from portal.core.signals import settings_changed


@transaction.atomic
def issue_setup_code(*, actor: Actor) -> str | None:
    """A new one-time code that creates an admin, as long as no admin can sign in. It voids the last one."""
    require_system(actor)
    code = None if any(admin.has_usable_password() for admin in admins(SYSTEM)) else secrets.token_urlsafe(24)
    SiteSettings.objects.update_or_create(pk=1, defaults={"setup_digest": digest_of(code) if code else ""})
    return code


@transaction.atomic
def create_first_admin(*, code: str, username: str, password: str, name: str, email: str) -> User:
    """The code stands in for an actor: it was shown only to whoever started the portal."""
    if not SiteSettings.objects.filter(setup_digest=digest_of(code)).update(setup_digest=""):
        raise NotFound(
            _("This link has been used or replaced. Sign in, or restart the portal for a new link.")
        )
    return create_account(
        actor=SYSTEM, username=username, password=password, name=name, email=email, role=Role.ADMIN
    )


def is_setup_code(code: str) -> bool:
    return SiteSettings.objects.filter(setup_digest=digest_of(code)).exists()


@transaction.atomic
def change_site_settings(*, actor: Actor, **choices: object) -> None:
    require(actor, Permission.MANAGE_PORTAL)
    SiteSettings.objects.update_or_create(pk=1, defaults=choices)
    audit.record(actor, "settings.changed", "", **choices)
    settings_changed.send(SiteSettings)
