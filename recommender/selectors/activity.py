"""People, and what they did, as the engine's tables: of everyone, or of a few."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain

import numpy as np
from django.db.models import QuerySet
from scipy.sparse import csr_array

from accounts import models as accounts
from portal.core.prepared import prepared
from recommender.engine.data import NONE, Events, Floats, Ints, Profiles, Ratings, Trust, spans
from recommender.engine.sparse import marks
from recommender.models import Goal
from recommender.selectors.columns import Numbering, Seconds, numbers, prepared_columns
from recommender.selectors.courses import resources_of
from recommender.selectors.steering import chosen_branches
from recommender.terms import count_terms
from resources.models import Event, Rating


def major_key(major: str) -> str:
    return major.strip().casefold()


@dataclass(frozen=True)
class People:
    """In each table, `user` is a place in `ids`, which ascend. What `numbering` lacks is left out."""

    ids: Ints
    numbering: Numbering
    is_everyone: bool = False

    def events(self) -> Events:
        user, resource, action, time = self._by_time(_events(self._chosen))
        return Events(user, resource, action.astype(np.int8), time)

    def ratings(self) -> Ratings:
        return Ratings(*self._by_time(_ratings(self._chosen)))

    def trust(self) -> Trust:
        user, trusted, weight = _trust(self._chosen)
        trust = Trust(numbers(self.ids, user), numbers(self.numbering.users, trusted), weight)
        return trust.take((trust.user != NONE) & (trust.trusted != NONE))

    def profiles(self) -> Profiles:
        found = {row[0]: row[1:] for row in _users(self._chosen)}
        rows = [found.get(pk, ("", None, None)) for pk in self.ids.tolist()]
        majors = {major: code for code, major in enumerate(self.numbering.majors)}
        return Profiles(
            major=np.array([majors.get(major_key(row[0]), NONE) for row in rows], np.int32),
            year=np.array([row[1] for row in rows], float),
            joined=np.array([row[2] for row in rows], float),
            subjects=self._subjects(),
            goals=count_terms(self._goals()),
            enrolled=self._enrolled(),
        )

    @property
    def _chosen(self) -> list[int] | None:
        return None if self.is_everyone else self.ids.tolist()

    def _by_time(self, table: Floats) -> tuple[Ints, Ints, Floats, Floats]:
        """Rows without a time come first, in the order in which they were imported."""
        user, resource = numbers(self.ids, table[0]), numbers(self.numbering.resources, table[1])
        order = np.argsort(np.fmax(table[3], -np.inf), kind="stable")
        order = order[((user != NONE) & (resource != NONE))[order]]
        return user[order], resource[order], table[2, order], table[3, order]

    def _subjects(self) -> csr_array:
        users, subjects = np.array(chosen_branches(self._chosen), np.int64).reshape(-1, 2).T
        return marks(numbers(self.ids, users), subjects, (len(self.ids), int(subjects.max(initial=0)) + 1))

    def _goals(self) -> list[str]:
        goals = defaultdict[int, str](str)
        for user, text in written_goals(self._chosen):
            goals[user] += f"{text}\n"
        return [goals[pk] for pk in self.ids.tolist()]

    def _enrolled(self) -> csr_array:
        users, courses = _enrolments(self._chosen).astype(np.int64)
        ids, course = np.unique(courses, return_inverse=True)
        held = resources_of(ids.tolist()).values()
        resource = numbers(self.numbering.resources, np.fromiter(chain.from_iterable(held), float))
        sizes = np.array([len(each) for each in held], int)
        rows = spans((np.cumsum(sizes) - sizes)[course], sizes[course])
        shape = len(self.ids), len(self.numbering.resources)
        return marks(np.repeat(numbers(self.ids, users), sizes[course]), resource[rows], shape)


def _theirs(rows: QuerySet, ids: list[int] | None, field: str = "user") -> QuerySet:
    return rows if ids is None else rows.filter(**{f"{field}__in": ids})


@prepared_columns("user", "resource", "action", Seconds("time"))
def _events(ids: list[int] | None) -> QuerySet:
    return _theirs(Event.objects.order_by("pk"), ids)


@prepared_columns("user", "resource", "stars", Seconds("time"))
def _ratings(ids: list[int] | None) -> QuerySet:
    return _theirs(Rating.objects.order_by("pk"), ids)


@prepared_columns("user", "trusted", "weight")
def _trust(ids: list[int] | None) -> QuerySet:
    return _theirs(accounts.Trust.objects.all(), ids)


@prepared_columns("user", "course")
def _enrolments(ids: list[int] | None) -> QuerySet:
    return _theirs(accounts.Enrolment.objects.all(), ids)


@prepared
def _users(ids: list[int] | None) -> QuerySet:
    return _theirs(accounts.User.objects.all(), ids, "pk").values_list(
        "pk", "major", "year", Seconds("joined_at")
    )


@prepared
def written_goals(ids: list[int] | None) -> QuerySet:
    return _theirs(Goal.objects.all(), ids).values_list("user", "text")
