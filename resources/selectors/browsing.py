"""The library: everything that someone may see, filtered, counted and sorted."""

from dataclasses import dataclass

import numpy as np
from django.db import models
from django.db.models import QuerySet, Value
from django.db.models.functions import Cast, Substr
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
SORTING_COST = 10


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
        return cards(self._actor, in_order(self._ids, Sort(self._sort), part))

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


def in_order(ids: NDArray[np.int64], sort: Sort, part: slice) -> list[int]:
    """A slice of these resources. Totals change too often to be kept in memory, so the database orders them."""
    last = int(ids.max(initial=0))
    if part.stop * last >= SORTING_COST * len(ids) ** 2:
        return _sorted(sort, ids.tolist())[part]
    marks = np.zeros(last, np.uint8)
    marks[ids - 1] = 1
    return _passed(sort, marks.tobytes())[part]


@prepared
def _sorted(sort: Sort, ids: list[int]) -> QuerySet[Resource, int]:
    return Resource.objects.filter(pk__in=ids).order_by(*ORDERS[sort]).values_list("pk", flat=True)


@prepared
def _passed(sort: Sort, marks: bytes) -> QuerySet[Resource, int]:
    """Walks the sort's index, and keeps each resource whose byte in `marks` is 1."""
    as_given: models.Field = models.Field()
    mark = Substr(Value(marks, as_given), Cast("pk", models.IntegerField()), 1, output_field=as_given)
    marked = Resource.objects.alias(mark=mark).filter(mark=Value(b"\1", as_given))
    return marked.order_by(*ORDERS[sort]).values_list("pk", flat=True)


@prepared
def _placed_in(course_id: int) -> QuerySet[Placement, int]:
    return Placement.objects.filter(section__course=course_id).order_by().values_list("resource", flat=True)


def teachers(actor: Actor, matching: str = "") -> QuerySet[User]:
    """People who own something that the actor may see."""
    columns, visible = census(actor)
    owners = User.objects.filter(pk__in=np.flatnonzero(np.bincount(columns["owner"][visible])).tolist())
    return owners.filter(name__icontains=matching.strip()).order_by("name", "username")
