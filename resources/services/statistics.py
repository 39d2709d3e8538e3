"""Counting the largest statistics ahead, so that their teachers need not wait for it."""

from django.utils import timezone

from accounts.actors import Actor, require_system
from resources.models import KeptStatistics
from resources.selectors.counting import Period, count_activity
from resources.selectors.statistics import large_scopes


def count_large_statistics(*, actor: Actor) -> None:
    require_system(actor)
    start = timezone.now()
    for scope in large_scopes(actor):
        for period in Period:
            counted = {
                "counted_at": timezone.now(),
                "figures": count_activity(scope.resources, period).as_json(),
            }
            KeptStatistics.objects.update_or_create(about=scope.name, period=period, defaults=counted)
    KeptStatistics.objects.filter(counted_at__lt=start).delete()
