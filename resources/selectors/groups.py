"""What several people may all see."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from django.core.cache import cache
from django.utils import timezone

from accounts.actors import Actor
from accounts.models import StudyGroup, User
from accounts.selectors.groups import members_of
from portal.core import counters
from resources.models import Resource, ResourceQuerySet
from resources.selectors.cards import cards


def seen_by_all(resources: ResourceQuerySet, people: Sequence[User]) -> set[int]:
    """The ids of those that `visible_to` gives every one of these active users."""
    if not people:
        return set()
    seen = set(resources.open_to(people[0]).values_list("pk", flat=True))
    restricted = dict(resources.exclude(pk__in=seen).order_by("pk").values_list("pk", "release_at"))
    return seen | _granted_to_all(restricted, people) if restricted else seen


def _granted_to_all(releases: dict[int, datetime | None], people: Sequence[User]) -> set[int]:
    """Asking for each person is what costs, so the answer is kept for as long as it cannot change."""
    now = timezone.now()
    released = [(pk, time is None or time <= now) for pk, time in releases.items()]
    question = counters.read(counters.VISIBILITY), [person.pk for person in people], released
    key = "granted:" + hashlib.sha256(repr(question).encode()).hexdigest()
    with suppress(Exception):  # People must be able to work while the cache server is away.
        if (known := cache.get(key)) is not None:
            return known
    resources = Resource.objects.filter(pk__in=releases)
    for person in people:
        resources = resources.granted_to(person)
    granted = set(resources.values_list("pk", flat=True))
    with suppress(Exception):
        cache.set(key, granted, timeout=3600)
    return granted


def cards_for_group(actor: Actor, group: StudyGroup, resource_ids: Iterable[int]) -> list[Resource]:
    """Those of the ids that every member may see at this moment, in the order given."""
    ids = list(resource_ids)
    seen = seen_by_all(Resource.objects.filter(pk__in=ids), members_of(group))
    return cards(actor, (pk for pk in ids if pk in seen))
