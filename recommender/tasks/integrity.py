"""The defence against fake accounts: when it looks, and what follows from what it finds."""

from datetime import timedelta
from typing import Any

from django.dispatch import receiver

from accounts.actors import SYSTEM
from accounts.signals import discounts_changed
from portal.core.jobs import TRAINING, job
from recommender.selectors.bursts import screening_is_due
from recommender.selectors.runs import run_will_screen
from recommender.services.rings import request_screening
from resources.models import ShelfEntry
from resources.services.totals import refresh_totals


@job(queue=TRAINING)
def screen_for_rings() -> None:
    from recommender.services.screening import screen_accounts

    if not run_will_screen():  # Both would read all the activity.
        screen_accounts(actor=SYSTEM)


@job(every=timedelta(minutes=2))
def watch_for_bursts() -> None:
    if screening_is_due():
        request_screening(actor=SYSTEM)


@receiver(discounts_changed)
def count_again(user_ids: set[int], **_: Any) -> None:
    touched = ShelfEntry.objects.filter(user__in=user_ids)
    refresh_totals(set(touched.values_list("resource", flat=True)))
