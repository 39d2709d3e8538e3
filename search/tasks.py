from datetime import datetime, timedelta
from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from accounts.actors import SYSTEM
from portal.core.jobs import job
from resources.signals import activity_expired
from search.models import KEPT_DAYS
from search.services.forgetting import forget_searches


@job(every=timedelta(days=1))
def forget_old_searches() -> None:
    forget_searches(actor=SYSTEM, before=timezone.now() - timedelta(KEPT_DAYS))


@receiver(activity_expired)
def _forget_with_other_activity(before: datetime, **_: Any) -> None:
    forget_searches(actor=SYSTEM, before=before)
