"""Made-up activity, written as an import writes it."""

from datetime import timedelta
from random import Random
from types import SimpleNamespace

from django.utils import timezone

from accounts.models import User
from resources.models import Action, Event, Rating, Resource, ShelfEntry
from resources.services.totals import refresh_totals
from tests import campus


def accounts(prefix, count, days_old=200):
    joined = timezone.now() - timedelta(days=days_old)
    return User.objects.bulk_create(User(username=f"{prefix}{n}", joined_at=joined) for n in range(count))


def record(acts, *, opened=True):
    """Each act is a user, a resource, stars or None, and how many days ago."""
    rows = [({"user": user, "resource": resource}, *rest) for user, resource, *rest in acts]
    rows = [(pair, stars, timezone.now() - timedelta(days=days)) for pair, stars, days in rows]
    ShelfEntry.objects.bulk_create(
        (ShelfEntry(opened=opened, **pair) for pair, *_ in rows), ignore_conflicts=True
    )
    if opened:
        Event.objects.bulk_create(Event(action=Action.VIEW, time=time, **pair) for pair, _, time in rows)
    Rating.objects.bulk_create(Rating(stars=stars, time=time, **pair) for pair, stars, time in rows if stars)
    refresh_totals(Resource.objects.values_list("pk", flat=True))


def honest_campus(teacher):
    """Sixty students rate eight of twenty handouts each. Fifteen also find a further one poor."""
    random, students = Random(3), accounts("honest", 60)
    handouts = [campus.resource(teacher, f"Handout {n}") for n in range(20)]
    poor = campus.resource(teacher, "Get rich quick")
    record(
        (student, handout, random.choice((3, 3, 4, 4, 5)), random.uniform(1, 90))
        for student in students
        for handout in random.sample(handouts, 8)
    )
    record((student, poor, 2, random.uniform(1, 90)) for student in students[:15])
    return SimpleNamespace(students=students, handouts=handouts, poor=poor)


def push(resource, stars=5, count=12, prefix="fake"):
    """New accounts that rate it without opening it."""
    fakes = accounts(prefix, count, days_old=3)
    record(((fake, resource, stars, 2) for fake in fakes), opened=False)
    return fakes
