"""Links with which someone sets a new password."""

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.db import transaction
from django.urls import reverse
from django.utils import translation
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from accounts.actors import Actor, require_system
from accounts.models import User
from accounts.services.accounts import managed_account
from portal.core import audit, jobs
from portal.core.rates import limit_rate


def password_link(*, actor: Actor, user_id: int) -> str:
    """The path of a page that sets the account's password once, within three days."""
    user = managed_account(actor, user_id)
    audit.record(actor, "password.link_made", user.username)
    account = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("accounts:set_password", args=[account, default_token_generator.make_token(user)])


@transaction.atomic
def ask_for_password_link(*, email: str) -> None:
    """A worker looks the address up, so the answer shows nothing of whether it has an account."""
    limit_rate("password link", email.lower(), most=5, seconds=3600)
    jobs.enqueue("accounts.send_password_links", email=email, language=translation.get_language())


def mail_password_links(*, actor: Actor, email: str, language: str) -> None:
    require_system(actor)
    for user in User.objects.filter(email__iexact=email, is_active=True):
        link = settings.PUBLIC_URL + password_link(actor=actor, user_id=user.pk)
        with translation.override(language):
            text = _(
                "Open this link within three days to set a new password for %(username)s:\n\n%(link)s\n\n"
                "If you did not ask for this, you can ignore it."
            ) % {"username": user.username, "link": link}
            send_mail(_("Set your Studyshelf password"), text, None, [user.email])
