"""The resources of courses: those placed in one or shared with it. Each process keeps them until any changes."""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet

from portal.core import counters
from portal.core.prepared import prepared
from resources.models import Placement, Share


def resources_of(course_ids: Collection[int]) -> dict[int, frozenset[int]]:
    if not course_ids:
        return {}
    kept = _kept(settings.HOME, counters.read(counters.VISIBILITY))
    if missing := [pk for pk in course_ids if pk not in kept]:
        found: dict[int, set[int]] = {pk: set() for pk in missing}
        for course, resource in _held(missing):
            found[course].add(resource)
        kept.update((pk, frozenset(ids)) for pk, ids in found.items())
    return {pk: kept[pk] for pk in course_ids}


@lru_cache(maxsize=1)
def _kept(home: Path, revision: int) -> dict[int, frozenset[int]]:
    return {}


@prepared
def _held(course_ids: list[int]) -> QuerySet:
    placed = Placement.objects.filter(section__course__in=course_ids).values_list(
        "section__course", "resource"
    )
    shared = Share.objects.filter(course__in=course_ids).values_list("course", "resource")
    return placed.order_by().union(shared, all=True).order_by()
