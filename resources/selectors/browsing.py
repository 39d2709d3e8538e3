"""The library: everything that someone may see, filtered, counted and sorted."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.actors import Actor
from accounts.models import User
from resources.models import Placement, Resource, Subject
from resources.selectors.cards import cards
from resources.selectors.census import CHOICES, census, code_of
from resources.selectors.subjects import subject_tree

# Up to this many matches the database sorts them; with more, walking an index in order soon fills a page.
FEW = 1000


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
        for field in CHOICES:
            if choice := getattr(filters, field):
                fits &= columns[field] == code_of(field, choice)
        if filters.teacher:
            fits &= columns["owner"] == filters.teacher
        if filters.course:
            placed = Placement.objects.filter(section__course=filters.course).values_list(
                "resource", flat=True
            )
            fits &= np.isin(columns["id"], list(placed))
        self._in_any_subject = fits
        if filters.subject:
            fits = fits & np.isin(columns["subject"], self.tree.branch(filters.subject))
        self._fits, self._ids = fits, np.flatnonzero(fits)

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, part: slice) -> list[Resource]:
        if self._sort == Sort.NEWEST:
            return cards(self._actor, self._ids[::-1][part])
        ordered = Resource.objects.order_by(*ORDERS[self._sort]).values_list("pk", flat=True)
        if len(self) <= FEW:
            return cards(self._actor, ordered.filter(pk__in=self._ids.tolist())[part])
        fitting = (pk for pk in ordered.iterator() if pk < len(self._fits) and self._fits[pk])
        return cards(self._actor, islice(fitting, part.start, part.stop))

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


def teachers(actor: Actor, matching: str = "") -> QuerySet[User]:
    """People who own something that the actor may see."""
    columns, visible = census(actor)
    owners = User.objects.filter(pk__in=np.flatnonzero(np.bincount(columns["owner"][visible])).tolist())
    return owners.filter(name__icontains=matching.strip()).order_by("name", "username")
