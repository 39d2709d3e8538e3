from datetime import timedelta

from accounts.actors import SYSTEM
from portal.core.jobs import job
from portal.imports.held import clear_abandoned
from portal.imports.welcome import mail_welcome


@job()
def send_welcome_mail(user_ids: list[int], language: str) -> None:
    mail_welcome(actor=SYSTEM, user_ids=user_ids, language=language)


@job(every=timedelta(hours=1))
def clear_abandoned_imports() -> None:
    clear_abandoned(actor=SYSTEM)
