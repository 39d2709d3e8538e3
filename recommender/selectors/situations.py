"""The little that must be read about a student to tell whether their stored lists still hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from zlib import crc32

from django.db.models import Count, Max, QuerySet

from accounts.models import Enrolment, Trust, User
from portal.core import counters
from portal.core.prepared import now, prepared
from recommender.models import Dismissal, Preferences
from recommender.selectors.runs import live_key
from resources.models import Resource, ShelfEntry

# The likes of those who have not agreed to be named count only when a student trusts this many such people,
LEAST_TO_HIDE_AMONG = 5
# and are spoken of only where this many agree.
LEAST_UNNAMED_LIKES = 3


@dataclass
class Situation:
    user: User
    run: str  # the live run's key, if there is one
    library: list[float]  # the revision of all resources, and the time of the latest release
    preferences: Preferences = field(default_factory=Preferences)
    touched: int = 0
    last_touch: datetime | None = None
    courses: dict[int, str] = field(default_factory=dict)
    named: dict[int, str] = field(default_factory=dict)  # trusted people who share their likes
    unnamed: set[int] = field(default_factory=set)  # the other trusted people
    dismissed: dict[int, str] = field(default_factory=dict)

    @cached_property
    def heeded(self) -> set[int]:
        """The trusted people whose likes may shape this student's lists."""
        return set(self.named) | (self.unnamed if len(self.unnamed) >= LEAST_TO_HIDE_AMONG else set())

    @cached_property
    def stamp(self) -> dict[str, object]:
        """A stored shelf holds for as long as the parts of this that it follows stay the same."""
        return {
            "run": self.run,
            "library": self.library,
            "steering": _digest(self.preferences.changed_at, sorted(self.courses)),
            "activity": _digest(self.touched, self.last_touch, sorted(self.dismissed.items())),
            "experience": self.touched.bit_length(),  # moves each time that the history doubles
            "trust": _digest(sorted(self.named), sorted(self.unnamed)),
        }


def situations_of(users: Sequence[User]) -> list[Situation]:
    released, run = _releases().first(), str(live_key() or "")
    library = [counters.read(counters.VISIBILITY), released.timestamp() if released else 0]
    found = {user.pk: Situation(user, run, library) for user in users}
    ids = list(found)
    for preferences in _preferences(ids):
        found[preferences.pk].preferences = preferences
    for user, count, last in _touches(ids):
        found[user].touched, found[user].last_touch = count, last
    for user, course, name in _courses(ids):
        found[user].courses[course] = name
    for user, trusted, name, username, shares_likes in _trusted(ids):
        if shares_likes:
            found[user].named[trusted] = name or username
        else:
            found[user].unnamed.add(trusted)
    for user, resource, kind in _dismissals(ids):
        found[user].dismissed[resource] = kind
    return list(found.values())


@prepared
def _releases() -> QuerySet:
    return (
        Resource.objects.filter(release_at__lte=now())
        .order_by("-release_at")
        .values_list("release_at", flat=True)
    )


@prepared
def _preferences(ids: list[int]) -> QuerySet[Preferences]:
    return Preferences.objects.filter(user__in=ids)


@prepared
def _touches(ids: list[int]) -> QuerySet:
    return ShelfEntry.objects.filter(user__in=ids).values_list("user").annotate(Count("pk"), Max("last_at"))


@prepared
def _courses(ids: list[int]) -> QuerySet:
    return Enrolment.objects.filter(user__in=ids).values_list("user", "course", "course__name")


@prepared
def _trusted(ids: list[int]) -> QuerySet:
    trust = Trust.objects.filter(
        user__in=ids, weight__gt=0, trusted__is_active=True, trusted__is_discounted=False
    )
    return trust.values_list("user", "trusted", "trusted__name", "trusted__username", "trusted__shares_likes")


@prepared
def _dismissals(ids: list[int]) -> QuerySet:
    return Dismissal.objects.filter(user__in=ids).order_by("pk").values_list("user", "resource", "kind")


def _digest(*values: object) -> int:
    return crc32(repr(values).encode())
