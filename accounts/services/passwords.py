"""Setting a new password, and the links with which someone may."""

from collections.abc import Collection

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import translation
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from accounts.actors import Actor, require_system
from accounts.models import User
from accounts.selectors.people import get_account
from accounts.services.accounts import managed_accounts
from portal.core import audit, jobs
from portal.core.branding.current import letterhead
from portal.core.rates import limit_rate

LINK_COLUMNS = ("username", "name", "email", "link")


def password_link(*, actor: Actor, user_id: int) -> str:
    """The path of a page that sets the account's password once, within three days."""
    ((_user, link),) = password_links(actor=actor, user_ids=[get_account(actor, user_id).pk])
    return link


@transaction.atomic
def password_links(*, actor: Actor, user_ids: Collection[int] | QuerySet) -> list[tuple[User, str]]:
    users = list(managed_accounts(actor, user_ids))
    audit.record_each(actor, "password.link_made", (user.username for user in users))
    parts = (
        (urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user))
        for user in users
    )
    return [
        (user, reverse("accounts:set_password", args=part)) for user, part in zip(users, parts, strict=True)
    ]


def link_rows(*, actor: Actor, user_ids: Collection[int] | QuerySet, address: str) -> list[tuple[str, ...]]:
    """Rows of LINK_COLUMNS, for handing out. `address` is the portal's."""
    links = password_links(actor=actor, user_ids=user_ids)
    return [(user.username, user.name, user.email, address.rstrip("/") + link) for user, link in links]


@transaction.atomic
def ask_for_password_link(*, email: str) -> None:
    """A worker looks the address up, so the answer shows nothing of whether it has an account."""
    limit_rate("password link", email.lower(), most=5, seconds=3600)
    jobs.enqueue("accounts.send_password_links", email=email, language=translation.get_language())


def mail_password_links(*, actor: Actor, email: str, language: str) -> None:
    require_system(actor)
    for user in User.objects.filter(email__iexact=email, is_active=True):
        if user.identities.exists() and not user.has_usable_password():
            continue  # A password of their own would outlast their campus account.
        link = settings.PUBLIC_URL + password_link(actor=actor, user_id=user.pk)
        with translation.override(language):
            text = _(
                "Open this link within three days to set a new password for %(username)s:\n\n%(link)s\n\n"
                "If you did not ask for this, you can ignore it."
            ) % {"username": user.username, "link": link}
            subject, sender = letterhead(_("Set your Studyshelf password"))
            send_mail(subject, text, sender, [user.email])


def set_password(*, user: User, password: str) -> User:
    """For someone who has shown their old password or a link. Django's forms check both, and the new one."""
    user.set_password(password)
    with transaction.atomic():
        # Hashing takes long enough for the account to have been suspended or demoted since it was read.
        user.save(update_fields=["password"])
        audit.record(user, "password.changed", user.username)
    return user
