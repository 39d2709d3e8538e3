"""What people ask for: skewed as the campus's own history is, and new wherever that costs the portal more."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import cache
from itertools import count
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Enrolment, Membership, User
from benchmarks.campus.population import DAYS
from benchmarks.search.corpus import SUBJECTS, Corpus
from recommender.models import Ring, Run
from resources.models import Assignment, Rating, Resource, Section, ShelfEntry, Version
from resources.models.details import ResourceType
from resources.models.review import Report
from resources.selectors.browsing import Sort
from search.models import SynonymRule


def _ids(rows: QuerySet, field: str = "pk") -> list[Any]:
    return list(rows.values_list(field, flat=True))


def _grouped(pairs: Iterable[tuple[int, int]]) -> defaultdict[int, list[int]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


class Campus:
    """What there is to ask for. Lists of resources have the most studied first."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        released = Resource.objects.released().order_by("-learner_count", "pk")
        for_all = released.filter(visibility="campus")
        self.open = _ids(for_all)
        self.in_course = _grouped(released.values_list("placements__section__course", "pk"))
        self.with_file = _ids(for_all.exclude(file=None))
        self.with_pdf = _ids(for_all.filter(file__has_thumbnail=True))
        self.edited = _ids(for_all.filter(live_version=2))
        enrolled = list(Enrolment.objects.filter(is_teacher=False).values_list("user", "course"))
        self.courses_of, self._seats = _grouped(enrolled), [course for _, course in enrolled]
        self.students = sorted(self.courses_of)
        self.busiest_course = int(np.bincount(self._seats).argmax())
        corpus = Corpus(Resource.objects.count())
        self._queries = (text for seed in count(100) for text in corpus.queries(100, seed))
        self.undrawn = ((pk, page) for page in count(2) for pk in self.with_pdf)

    def any(self, choices: Sequence[Any]) -> Any:
        return choices[int(self.random.integers(len(choices)))]

    def skewed(self, choices: Sequence[Any]) -> Any:
        """The first tenth gets almost half."""
        return choices[int(len(choices) * self.random.random() ** 3)]

    def any_course(self) -> int:
        """In proportion to its students."""
        return self.any(self._seats)

    def query(self) -> str:
        return next(self._queries)


@cache
def _touched_by(user: int | None) -> set[int]:
    return set(_ids(ShelfEntry.objects.filter(user=user), "resource"))


class Arguments(dict[str, Any]):
    """Those of one request. Each method gives the value of one {name}, which then holds for the whole request."""

    def __init__(self, campus: Campus, user: int | None, course: int | None) -> None:
        self.campus, self.user, self._course = campus, user, course

    def __missing__(self, name: str) -> Any:
        return self.setdefault(name, getattr(self, name)())

    def me(self) -> int | None:
        return self.user

    def course(self) -> int:
        return self._course or self.campus.any(self.campus.courses_of[self.user or 0])

    def resource(self) -> int:
        """Seven in ten are from one of the student's courses."""
        is_for_class = self.campus.random.random() < 0.7
        return self.campus.skewed(self.campus.in_course[self.course()] if is_for_class else self.campus.open)

    def unopened(self) -> int:
        touched = _touched_by(self.user)
        fresh = next((pk for _ in range(100) if (pk := self.resource()) not in touched), self.resource())
        touched.add(fresh)
        return fresh

    def rated(self) -> int:
        given = {"user_id": self.user, "resource_id": self["resource"]}
        return Rating.objects.get_or_create(**given, defaults={"stars": 4})[0].resource_id

    def for_all(self) -> int:
        return self.campus.skewed(self.campus.open)

    def taught(self) -> int:
        """A resource of the teacher's own."""
        return self.campus.skewed(self.campus.in_course[self["course"]])

    def edited(self) -> int:
        return self.campus.skewed(self.campus.edited)

    def with_file(self) -> int:
        return self.campus.skewed(self.campus.with_file)

    def with_pdf(self) -> int:
        return self.campus.any(self.campus.with_pdf)

    def undrawn(self) -> tuple[int, int]:
        """A PDF, and a page of it that nobody has seen."""
        return next(self.campus.undrawn)

    def query(self) -> str:
        return self.campus.query()

    def word(self) -> str:
        return self.query().strip('"').split()[0][:8]

    def prefix(self) -> str:
        text = self.query()
        return text[: 1 + len(text) // 2]

    def misspelt(self) -> str:
        while not ((word := self.query()).isalpha() and word.isascii()):
            pass
        return f"{word[:-2]}x{word[-2:]}"

    def page(self) -> int:
        return int(self.campus.random.integers(2, 6))

    def deep(self) -> int:
        """Any of the library's pages, were they of 24."""
        return int(self.campus.random.integers(2, len(self.campus.open) // 24))

    def subject(self) -> int:
        return self.campus.skewed(range(1, SUBJECTS + 1))

    def type(self) -> str:
        return self.campus.any(ResourceType.values)

    def sort(self) -> str:
        return self.campus.any(Sort.values)

    def stars(self) -> int:
        return self.campus.any(range(1, 6))

    def day(self) -> date:
        return timezone.localdate() - timedelta(self.campus.any(range(DAYS)))

    def digits(self) -> int:
        """Part of someone's name."""
        return self.campus.any(range(len(self.campus.students)))

    def student(self) -> int:
        return self.campus.any(self.campus.students)

    def username(self) -> str:
        return User.objects.get(pk=self["student"]).username

    def teacher(self) -> int:
        return _ids(Enrolment.objects.filter(course=self["course"], is_teacher=True), "user")[0]

    def group(self) -> int:
        return _ids(Membership.objects.filter(user=self.user), "group")[0]

    def section(self) -> int:
        return self._any(Section.objects.filter(course=self["course"]))

    def assignment(self) -> int:
        return self._any(Assignment.objects.filter(course=self["course"]))

    def waiting(self) -> int:
        return self._any(Version.objects.filter(state=Version.State.PENDING), "resource")

    def report(self) -> int:
        return self._any(Report.objects.filter(state=Report.State.OPEN))

    def ring(self) -> int:
        return self._any(Ring.objects.all())

    def run(self) -> int:
        return self._any(Run.objects.all())

    def synonyms(self) -> int:
        return self._any(SynonymRule.objects.all())

    def _any(self, rows: QuerySet, field: str = "pk") -> int:
        return self.campus.any(_ids(rows.order_by("pk"), field))
