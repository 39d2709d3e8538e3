from datetime import timedelta

from accounts.actors import SYSTEM
from portal.core.jobs import TRAINING, job
from portal.imports import tasks  # noqa: F401 (declares its jobs)
from resources.services.retention import forget_old_activity


@job(queue=TRAINING, every=timedelta(hours=12))
def apply_retention() -> None:
    forget_old_activity(actor=SYSTEM)
