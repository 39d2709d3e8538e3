from accounts.actors import SYSTEM
from accounts.services.passwords import mail_password_links
from portal.core.jobs import job


@job()
def send_password_links(email: str, language: str) -> None:
    mail_password_links(actor=SYSTEM, email=email, language=language)
