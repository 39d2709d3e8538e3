"""A small made-up school: two cohorts, each working through its own subject's lessons in order."""

from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import patch

from django.core.management import call_command
from django.db import transaction
from django.utils import timezone

from accounts.models import User
from resources.models import Action, Event, Rating, Resource, ShelfEntry, Subject
from resources.services.changes import announce_change
from resources.services.totals import refresh_totals
from tests import campus

LESSONS = 18
COHORT = 8
TOPICS = {
    "finance": "bonds coupons yields dividends equity leverage mergers options futures swaps budgets audits "
    "taxes pensions loans credit inflation currencies",
    "databases": "tables joins indexes keys views triggers locks logs schemas queries cursors backups shards "
    "replicas caches plans grants nulls",
}


@transaction.atomic
def build_school():
    """Student n of a cohort completed lessons n to n + 4 on two past days, and rated them."""
    school = SimpleNamespace(teacher=campus.person("lecturer", role="teacher"))
    for name, topics in TOPICS.items():
        subject, long_ago = Subject.objects.create(name=name.title()), timezone.now() - timedelta(days=60)
        about = {"subject": subject, "owner": school.teacher, "visibility": "campus", "created_at": long_ago}
        lessons = Resource.objects.bulk_create(
            Resource(title=f"{name.title()}: {topic}", **about) for topic in topics.split()
        )
        students = User.objects.bulk_create(
            User(username=f"{name}{n}", name=f"{name.title()} student {n}") for n in range(COHORT)
        )
        for n, student in enumerate(students):
            studied(student, lessons[n : n + 3], days_ago=9, stars=4 + n % 2)
            studied(student, lessons[n + 3 : n + 5], days_ago=4, stars=4 + n % 2)
        setattr(school, name, SimpleNamespace(subject=subject, lessons=lessons, students=students))
    announce_change(Resource.objects.values_list("pk", flat=True))
    refresh_totals(Resource.objects.values_list("pk", flat=True))
    return school


def studied(user, resources, *, days_ago, stars=None, completed=True):
    start = timezone.now().replace(hour=9) - timedelta(days=days_ago)
    rows = [
        ({"user": user, "resource": resource}, start + timedelta(minutes=n))
        for n, resource in enumerate(resources)
    ]
    actions = [Action.VIEW, Action.COMPLETE] if completed else [Action.VIEW]
    Event.objects.bulk_create(
        Event(**pair, action=action, time=time) for pair, time in rows for action in actions
    )
    ShelfEntry.objects.bulk_create(
        ShelfEntry(**pair, opened=True, completed=completed, first_at=time, last_at=time)
        for pair, time in rows
    )
    if stars:
        Rating.objects.bulk_create(Rating(**pair, stars=stars, time=time) for pair, time in rows)


def recompute(*options):
    call_command("recompute", *options, verbosity=0)


@contextmanager
def later(**interval):
    with patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(**interval)):
        yield


def results(api, path, **query):
    response = api.get(f"/api/v1/{path}/", query)
    assert response.status_code == 200
    return response.json()["results"]


def daily(api, page=1):
    return results(api, "recommendations/daily", page=page)


def shelf(api, name):
    return results(api, f"recommendations/shelves/{name}")


def ids(items):
    return [item["id"] for item in items]


def share_of(items, cohort):
    return len(campus.ids(*cohort.lessons).intersection(ids(items))) / len(items)
