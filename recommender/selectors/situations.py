"""The little that must be read about a student to tell whether their stored lists still hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from zlib import crc32

from django.db.models import Count, Max
from django.utils import timezone

from accounts.models import Enrolment, Trust, User
from portal.core import counters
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
    released = Resource.objects.filter(release_at__lte=timezone.now()).aggregate(last=Max("release_at"))[
        "last"
    ]
    run, library = (
        str(live_key() or ""),
        [counters.read(counters.VISIBILITY), released.timestamp() if released else 0],
    )
    found = {user.pk: Situation(user, run, library) for user in users}
    theirs = {"user__in": list(found)}
    for preferences in Preferences.objects.filter(**theirs):
        found[preferences.pk].preferences = preferences
    entries = ShelfEntry.objects.filter(**theirs).values_list("user")
    for user, count, last in entries.annotate(Count("pk"), Max("last_at")):
        found[user].touched, found[user].last_touch = count, last
    for user, course, name in Enrolment.objects.filter(**theirs).values_list(
        "user", "course", "course__name"
    ):
        found[user].courses[course] = name
    trust = Trust.objects.filter(
        **theirs, weight__gt=0, trusted__is_active=True, trusted__is_discounted=False
    )
    fields = "user", "trusted", "trusted__name", "trusted__username", "trusted__shares_likes"
    for user, trusted, name, username, shares_likes in trust.values_list(*fields):
        if shares_likes:
            found[user].named[trusted] = name or username
        else:
            found[user].unnamed.add(trusted)
    for user, resource, kind in (
        Dismissal.objects.filter(**theirs).order_by("pk").values_list("user", "resource", "kind")
    ):
        found[user].dismissed[resource] = kind
    return list(found.values())


def _digest(*values: object) -> int:
    return crc32(repr(values).encode())
