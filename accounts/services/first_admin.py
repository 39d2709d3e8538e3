"""The one-time link that creates an admin, while none can sign in."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from accounts.actors import SYSTEM, Actor, require_system
from accounts.models import Role, User
from accounts.selectors.people import admins
from accounts.services.accounts import create_account
from portal.core.errors import NotFound
from portal.core.models import SiteSettings

# So that hosts which start together all show a link that works.
SAME_CODE_FOR = timedelta(hours=1)


@transaction.atomic
def issue_setup_code(*, actor: Actor) -> str | None:
    """A one-time code that creates an admin, as long as no admin can sign in. A new one voids the last."""
    require_system(actor)
    site, _is_new = SiteSettings.objects.select_for_update().get_or_create(pk=1)
    if _an_admin_can_sign_in():
        site.setup_issued_at = None
    elif not site.setup_issued_at or site.setup_issued_at < timezone.now() - SAME_CODE_FOR:
        site.setup_issued_at = timezone.now()
    site.save()
    return _code(site.setup_issued_at) if site.setup_issued_at else None


@transaction.atomic
def create_first_admin(*, code: str, username: str, password: str, name: str, email: str) -> User:
    """The code stands in for an actor: it was shown only to whoever started the portal."""
    unused = SiteSettings.objects.exclude(setup_issued_at=None)
    if not (is_setup_code(code) and unused.update(setup_issued_at=None)):
        raise NotFound(
            _("This link has been used or replaced. Sign in, or restart the portal for a new link.")
        )
    return create_account(
        actor=SYSTEM, username=username, password=password, name=name, email=email, role=Role.ADMIN
    )


def is_setup_code(code: str) -> bool:
    issued_at = SiteSettings.current().setup_issued_at
    return (
        issued_at is not None
        and constant_time_compare(code, _code(issued_at))
        and not _an_admin_can_sign_in()
    )


def _an_admin_can_sign_in() -> bool:
    everyone = admins(SYSTEM)
    by_campus = everyone.filter(identities__issuer=settings.OIDC_ISSUER)
    return any(admin.has_usable_password() for admin in everyone) or by_campus.exists()


def _code(issued_at: datetime) -> str:
    """It needs the secret key, so the database alone does not give it away."""
    return salted_hmac("setup", issued_at.isoformat(), algorithm="sha256").hexdigest()[:40]
