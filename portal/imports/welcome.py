"""Getting new users their links to set a password."""

from collections.abc import Sequence
from itertools import batched

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.mail import send_mass_mail
from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from accounts.actors import Actor, require_system
from accounts.models import User
from accounts.selectors.people import accounts
from accounts.services.passwords import password_links
from portal.core import jobs
from portal.core.branding.current import letterhead

# A job that fails is tried again, so this many people may get their mail twice.
MAILS_A_JOB = 50


def newcomers(actor: Actor, *, first_id: int, last_id: int) -> QuerySet:
    """The ids of the accounts that one roster added, and that still need a link."""
    return _waiting(actor).filter(pk__range=(first_id, last_id)).values_list("pk", flat=True)


def ask_for_welcome_mail(user_ids: Sequence[int]) -> None:
    for batch in batched(user_ids, MAILS_A_JOB, strict=False):
        jobs.enqueue("portal.send_welcome_mail", user_ids=batch, language=translation.get_language())


def mail_welcome(*, actor: Actor, user_ids: Sequence[int], language: str) -> None:
    require_system(actor)
    ids = _waiting(actor).filter(pk__in=user_ids).exclude(email="").values_list("pk", flat=True)
    with translation.override(language):
        subject, sender = letterhead(_("Your Studyshelf account"))
        text = _(
            "An account has been made for you, with the username %(username)s. "
            "Open this link within three days to set its password:\n\n%(link)s"
        )
    send_mass_mail(
        [
            (
                subject,
                text % {"username": user.username, "link": settings.PUBLIC_URL + link},
                sender,
                [user.email],
            )
            for user, link in password_links(actor=actor, user_ids=ids)
        ]
    )


def _waiting(actor: Actor) -> QuerySet[User]:
    return accounts(actor, status="new").filter(password__startswith=UNUSABLE_PASSWORD_PREFIX)
