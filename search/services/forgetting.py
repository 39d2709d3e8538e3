"""Apart from `feedback`, so that workers need not load the search engine."""

from datetime import datetime

from django.utils import timezone

from accounts.actors import Actor, require_system
from search.models import Choice, SearchTally


def forget_searches(*, actor: Actor, before: datetime) -> None:
    require_system(actor)
    SearchTally.objects.filter(day__lt=timezone.localdate(before)).delete()
    Choice.objects.filter(time__lt=before).delete()
