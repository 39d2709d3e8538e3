from datetime import timedelta

from accounts.actors import SYSTEM
from portal.core.jobs import job
from resources.services.trash import purge_expired


@job(every=timedelta(hours=6))
def empty_old_trash() -> None:
    purge_expired(actor=SYSTEM)
