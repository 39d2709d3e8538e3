"""People, and what they did, as the engine's tables: of everyone, or of a few."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet
from scipy.sparse import csr_array

from accounts import models as accounts
from recommender.engine.data import NONE, Events, Floats, Ints, Profiles, Ratings, Trust
from recommender.engine.sparse import matrix
from recommender.models import Goal, Preferences
from recommender.selectors.columns import Numbering, Seconds, columns, numbers
from recommender.terms import count_terms
from resources.models import Event, Placement, Rating, Share
from resources.selectors.subjects import SubjectTree


def major_key(major: str) -> str:
    return major.strip().casefold()


@dataclass(frozen=True)
class People:
    """In each table, `user` is a place in `ids`, which ascend. What `numbering` lacks is left out."""

    ids: Ints
    numbering: Numbering
    is_everyone: bool = False

    def events(self) -> Events:
        user, resource, action, time = self._by_time(Event.objects.all(), "action")
        return Events(user, resource, action.astype(np.int8), time)

    def ratings(self) -> Ratings:
        return Ratings(*self._by_time(Rating.objects.all(), "stars"))

    def trust(self) -> Trust:
        user, trusted, weight = columns(
            self._theirs(accounts.Trust.objects.all()), "user", "trusted", "weight"
        )
        trust = Trust(numbers(self.ids, user), numbers(self.numbering.users, trusted), weight)
        return trust.take((trust.user != NONE) & (trust.trusted != NONE))

    def profiles(self, *, text: bool = True) -> Profiles:
        users = self._theirs(accounts.User.objects.all(), "pk")
        found = {row[0]: row[1:] for row in users.values_list("pk", "major", "year", Seconds("joined_at"))}
        rows = [found.get(pk, ("", None, None)) for pk in self.ids.tolist()]
        majors = {major: code for code, major in enumerate(self.numbering.majors)}
        return Profiles(
            major=np.array([majors.get(major_key(row[0]), NONE) for row in rows], np.int32),
            year=np.array([row[1] for row in rows], float),
            joined=np.array([row[2] for row in rows], float),
            subjects=self._subjects(),
            goals=count_terms(self._goals() if text else [""] * len(rows)),
            enrolled=self._enrolled(),
        )

    def _theirs(self, rows: QuerySet, field: str = "user") -> QuerySet:
        return rows if self.is_everyone else rows.filter(**{f"{field}__in": self.ids.tolist()})

    def _by_time(self, rows: QuerySet, field: str) -> tuple[Ints, Ints, Floats, Floats]:
        """Rows without a time come first, in the order in which they were imported."""
        table = columns(self._theirs(rows).order_by("pk"), "user", "resource", field, Seconds("time"))
        user, resource = numbers(self.ids, table[0]), numbers(self.numbering.resources, table[1])
        order = np.argsort(np.nan_to_num(table[3], nan=-np.inf), kind="stable")
        order = order[((user != NONE) & (resource != NONE))[order]]
        return user[order], resource[order], table[2, order], table[3, order]

    def _marks(self, user_ids: Floats | Ints, marked: Ints, width: int) -> csr_array:
        users = numbers(self.ids, user_ids)
        return matrix(1, users[users != NONE], marked[users != NONE], (len(self.ids), width)).sign()

    def _subjects(self) -> csr_array:
        """Choosing a subject chooses all that is below it."""
        rows = self._theirs(Preferences.subjects.through.objects.all(), "preferences")
        pairs = []
        if chosen := list(rows.values_list("preferences", "subject")):
            tree = SubjectTree()
            pairs = [(user, below) for user, subject in chosen for below in tree.branch(subject)]
        users, subjects = np.array(pairs, np.int64).reshape(-1, 2).T
        return self._marks(users, subjects, subjects.max(initial=0) + 1)

    def _goals(self) -> list[str]:
        goals = defaultdict[int, str](str)
        for user, text in self._theirs(Goal.objects.all()).values_list("user", "text"):
            goals[user] += f"{text}\n"
        return [goals[pk] for pk in self.ids.tolist()]

    def _enrolled(self) -> csr_array:
        """A course's resources are those placed in it or shared with it."""
        users, courses = columns(self._theirs(accounts.Enrolment.objects.all()), "user", "course")
        ids, size = np.unique(courses).astype(np.int64), len(self.numbering.resources)
        placed = Placement.objects.filter(section__course__in=ids.tolist())
        shared = Share.objects.filter(course__in=ids.tolist())
        course, resource = np.hstack(
            [columns(placed, "section__course", "resource"), columns(shared, "course", "resource")]
        )
        held = matrix(1, numbers(ids, course), numbers(self.numbering.resources, resource), (len(ids), size))
        return (self._marks(users, numbers(ids, courses), len(ids)) @ held).sign()
