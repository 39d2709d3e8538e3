from django.contrib.auth.signals import user_logged_in, user_login_failed
from django.dispatch import receiver
from django.http import HttpRequest

from accounts.actors import SYSTEM
from accounts.models import User
from accounts.selectors.people import accounts
from accounts.services.passwords import mail_password_links
from portal.core import audit
from portal.core.jobs import job


@job()
def send_password_links(email: str, language: str) -> None:
    mail_password_links(actor=SYSTEM, email=email, language=language)


@receiver(user_logged_in)
def audit_sign_in(request: HttpRequest, user: User, **_: object) -> None:
    audit.record(user, "session.signed_in", user.username, address=request.META.get("REMOTE_ADDR"))


@receiver(user_login_failed)
def audit_failed_sign_in(request: HttpRequest | None, credentials: dict[str, str], **_: object) -> None:
    # A name that is nobody's may be a password typed into the wrong box. Tries while paused would flood the log.
    user = accounts(SYSTEM).filter(username=credentials.get("username", "")).first()
    if user and request and not getattr(request, "axes_locked_out", False):
        audit.record(user, "session.refused", user.username, address=request.META.get("REMOTE_ADDR"))
