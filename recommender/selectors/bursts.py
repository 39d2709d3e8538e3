"""Whether it is time to screen the accounts again."""

from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone

from recommender.models import Screening
from resources.models import Action, Event, Rating

REGULARLY = timedelta(hours=6)
AT_MOST_EVERY = timedelta(minutes=10)
# On one resource since the last screening.
BURST_OF_RATINGS, BURST_OF_MARKS, BURST_OF_VIEWS = 4, 10, 50


def screening_is_due() -> bool:
    """Soon after a burst, and otherwise every few hours if anything has happened."""
    last = Screening.objects.first()
    if last is None:
        return Event.objects.exists() or Rating.objects.exists()
    age = timezone.now() - last.time
    if age < AT_MOST_EVERY:
        return False
    events = Event.objects.filter(pk__gt=last.last_event)
    # A changed rating keeps its id, and an imported one has an old time or none.
    ratings = Rating.objects.filter(Q(pk__gt=last.last_rating) | Q(time__gt=last.time))
    kinds = (
        (ratings, BURST_OF_RATINGS),
        (events.exclude(action=Action.VIEW), BURST_OF_MARKS),
        (events.filter(action=Action.VIEW), BURST_OF_VIEWS),
    )
    return any(
        rows.values("resource")
        .annotate(count=Count("pk"))
        .filter(count__gte=burst if age < REGULARLY else 1)
        .exists()
        for rows, burst in kinds
    )
