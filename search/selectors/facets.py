"""Facets between the values that a URL holds and the numbers that the index counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from accounts.actors import Actor, active_user
from accounts.models import Course
from portal.core.prepared import prepared
from resources.models.details import CODES, FILTERS
from resources.selectors.subjects import SubjectTree
from search.engine.facets import COURSE
from search.engine.terms import Ints

MOST_COURSES = 15
TITLES = {
    "type": _("Type"),
    "subject": _("Subject"),
    COURSE: _("Course"),
    "level": _("Level"),
    "language": _("Language"),
}

Chosen = Mapping[str, Sequence[str | int]]


@dataclass(frozen=True)
class Option:
    value: str | int
    label: str
    count: int
    selected: bool
    depth: int = 0


@dataclass(frozen=True)
class Facet:
    name: str
    title: Promise
    options: list[Option]


def codes(actor: Actor, chosen: Chosen, tree: SubjectTree) -> dict[str, list[int]]:
    """Every facet that the actor has, with what is chosen in it. Visitors know of no courses."""
    coded = {
        name: [known.index(str(value)) for value in chosen.get(name, ())] for name, known in CODES.items()
    }
    coded["subject"] = [pk for top in chosen.get("subject", ()) for pk in tree.branch(int(top))]
    if active_user(actor):
        coded[COURSE] = [int(pk) for pk in chosen.get(COURSE, ())]
    return coded


def described(counts: Mapping[str, Ints], chosen: Chosen, tree: SubjectTree) -> dict[str, Facet]:
    """Each facet's options that would find something, and those that are chosen."""
    facets = {}
    for name, title in TITLES.items():
        if name not in counts:
            continue
        held = counts[name].nonzero()[0]
        counted = dict(zip(held.tolist(), counts[name][held].tolist(), strict=True))
        picked = chosen.get(name, ())
        if name == "subject":
            options = _subjects(counted, picked, tree)
        elif name == COURSE:
            options = _courses(counted, picked)
        else:
            options = [
                Option(value, str(label), counted.get(CODES[name].index(value), 0), value in picked)
                for value, label in FILTERS[name].choices
            ]
        facets[name] = Facet(name, title, [option for option in options if option.count or option.selected])
    return facets


def _subjects(counted: dict[int, int], picked: Sequence[str | int], tree: SubjectTree) -> list[Option]:
    """The top of the tree, opened along the way to each chosen subject. A count includes all below it."""
    totals: dict[int, int] = {}
    for pk, count in counted.items():
        for subject in tree.path(pk):
            totals[subject.pk] = totals.get(subject.pk, 0) + count
    opened = {subject.pk for pk in picked for subject in tree.path(int(pk))}

    def under(parent: int | None, depth: int) -> list[Option]:
        shown = [subject for subject in tree.children(parent) if subject.pk in totals or subject.pk in opened]
        options = []
        for subject in sorted(
            shown, key=lambda subject: (subject.pk not in opened, -totals.get(subject.pk, 0))
        ):
            options.append(
                Option(subject.pk, str(subject), totals.get(subject.pk, 0), subject.pk in picked, depth)
            )
            if subject.pk in opened or len(shown) == 1:
                options += under(subject.pk, depth + 1)
        return options

    return under(None, 0)


def _courses(counted: dict[int, int], picked: Sequence[str | int]) -> list[Option]:
    largest = sorted(counted, key=counted.__getitem__, reverse=True)[:MOST_COURSES]
    courses = _named([*largest, *map(int, picked)])
    options = [
        Option(course.pk, str(course), counted.get(course.pk, 0), course.pk in picked) for course in courses
    ]
    return sorted(options, key=lambda option: (not option.selected, -option.count))


@prepared
def _named(course_ids: list[int]) -> QuerySet[Course]:
    return Course.objects.filter(pk__in=course_ids).defer("description")
