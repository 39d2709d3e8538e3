"""The library: everything that someone may see, filtered, counted and sorted."""

from dataclasses import dataclass

import numpy as np
from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from numpy.typing import NDArray

from accounts.actors import Actor
from accounts.models import User
from portal.core.prepared import prepared
from resources.models import Placement, Resource, Subject
from resources.models.details import CODES
from resources.selectors.cards import cards
from resources.selectors.census import census
from resources.selectors.subjects import subject_tree

# Looking a resource up to sort it costs as much as passing this many in an index that is already in order.
SORTING_COST = 4


class Sort(models.TextChoices):
    NEWEST = "newest", _("Newest")
    POPULAR = "popular", _("Most studied")
    RATING = "rating", _("Best rated")
    TITLE = "title", _("Title")


ORDERS: dict[str, list[str]] = {
    Sort.POPULAR: ["-learner_count", "-pk"],
    Sort.RATING: ["-rating_rank", "-pk"],
    Sort.TITLE: ["title", "pk"],
}


@dataclass(frozen=True)
class Filters:
    subject: int | None = None  # with everything below it
    course: int | None = None
    teacher: int | None = None
    type: str = ""
    level: str = ""
    language: str = ""


class Library:
    """A sequence of cards, which a paginator slices."""

    def __init__(self, actor: Actor, filters: Filters, sort: str = Sort.NEWEST) -> None:
        self.tree = subject_tree()
        self._actor, self._sort = actor, sort
        columns, fits = census(actor)
        self._subjects = columns["subject"]
        for field, codes in CODES.items():
            if choice := getattr(filters, field):
                fits &= columns[field] == codes.index(choice)
        if filters.teacher:
            fits &= columns["owner"] == filters.teacher
        if filters.course:
            fits &= np.isin(columns["id"], list(_placed_in(filters.course)))
        self._in_any_subject = fits
        if filters.subject:
            fits = fits & np.isin(columns["subject"], self.tree.branch(filters.subject))
        self._ids = np.flatnonzero(fits)

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, part: slice) -> list[Resource]:
        if self._sort == Sort.NEWEST:
            return cards(self._actor, self._ids[::-1][part])
        return cards(self._actor, first_in_order(self._ids, Sort(self._sort), part.stop)[part])

    def subjects_under(self, subject_id: int | None) -> list[tuple[Subject, int]]:
        """A node's children, each with how much choosing it would show. Empty ones are left out."""
        counts = np.bincount(
            self._subjects[self._in_any_subject], minlength=max(self.tree.by_id, default=0) + 1
        )
        totals = [
            (subject, int(counts[self.tree.branch(subject.pk)].sum()))
            for subject in self.tree.children(subject_id)
        ]
        return [(subject, total) for subject, total in totals if total]


def first_in_order(ids: NDArray[np.int64], sort: Sort, count: int) -> list[int]:
    """The first of these resources. Totals change too often to be kept in memory, so the database orders them."""
    reach = (count + 10) * (int(ids.max(initial=0)) // max(len(ids), 1) + 1)
    while reach < SORTING_COST * len(ids):
        passed = np.array(_ordered(sort, None)[:reach], np.int64)
        found = passed[np.isin(passed, ids, kind="table")]
        if len(found) >= count or len(passed) < reach:
            return found[:count].tolist()
        reach *= 3
    return _ordered(sort, ids.tolist())[:count]


@prepared
def _ordered(sort: Sort, among: list[int] | None) -> QuerySet[Resource, int]:
    resources = Resource.objects.all() if among is None else Resource.objects.filter(pk__in=among)
    return resources.order_by(*ORDERS[sort]).values_list("pk", flat=True)


@prepared
def _placed_in(course_id: int) -> QuerySet[Placement, int]:
    return Placement.objects.filter(section__course=course_id).order_by().values_list("resource", flat=True)


def teachers(actor: Actor, matching: str = "") -> QuerySet[User]:
    """People who own something that the actor may see."""
    columns, visible = census(actor)
    owners = User.objects.filter(pk__in=np.flatnonzero(np.bincount(columns["owner"][visible])).tolist())
    return owners.filter(name__icontains=matching.strip()).order_by("name", "username")
