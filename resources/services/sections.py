"""A course's sections, and the places of resources in them."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.services.courses import locked_course
from portal.core import audit
from portal.core.errors import Invalid, NotFound
from portal.core.undo import reversal
from portal.core.validation import validate
from resources.models import Placement, Resource, Section
from resources.selectors.outline import get_run_section
from resources.services.changes import announce_change


@transaction.atomic
def add_section(*, actor: Actor, course_id: int, title: str) -> Section:
    """At the end of the course."""
    course = locked_course(actor, course_id)
    section = _titled(Section(course=course, position=_next_position(course.sections.all())), title)
    audit.record(actor, "section.added", section, course=course.pk)
    return section


@transaction.atomic
def section_titled(*, actor: Actor, course_id: int, title: str) -> Section:
    """The course's section of this title, which is added if there is none. Safe to call from parallel uploads."""
    course = locked_course(actor, course_id)
    existing = course.sections.filter(title__iexact=" ".join(title.split())).first()
    return existing or add_section(actor=actor, course_id=course_id, title=title)


@transaction.atomic
def change_section(
    *, actor: Actor, section_id: int, title: str | None = None, position: int | None = None
) -> Section:
    """Rename it, or move it to a position counted from 0."""
    section = locked_section(actor, section_id)
    if title is not None:
        _titled(section, title)
    if position is not None:
        _insert([section], position, section.course.sections.all())
    audit.record(actor, "section.changed", section, course=section.course_id)
    return section


@transaction.atomic
def remove_section(*, actor: Actor, section_id: int) -> str:
    """Its resources stay in the library. Returns the token that undoes it."""
    section = locked_section(actor, section_id)
    places = list(section.placements.values_list("resource", "position"))
    row = {
        "pk": section.pk,
        "course_id": section.course_id,
        "title": section.title,
        "position": section.position,
    }
    audit.record(actor, "section.removed", section, course=section.course_id)
    section.delete()
    announce_change(resource_id for resource_id, _position in places)
    return _add_again.token(actor, row=row, places=places)


@transaction.atomic
def place_resources(*, actor: Actor, section_id: int, resource_ids: Iterable[int]) -> list[Placement]:
    """Put them at the end of the section, in this order, unless they are in it. This shares nothing."""
    section, wanted = locked_section(actor, section_id), list(dict.fromkeys(resource_ids))
    if Resource.objects.openable_by(actor).filter(pk__in=wanted).count() < len(wanted):
        raise NotFound(_("This resource does not exist, or it is not shared with you."))
    present = set(section.placements.values_list("resource", flat=True))
    new = [pk for pk in wanted if pk not in present]
    placements = Placement.objects.bulk_create(
        Placement(section=section, resource_id=pk, position=position)
        for position, pk in enumerate(new, _next_position(section.placements.all()))
    )
    if new:
        announce_change(new)
        audit.record(actor, "section.filled", section, resources=new)
    return placements


@transaction.atomic
def move_placements(
    *,
    actor: Actor,
    section_id: int,
    resource_ids: Iterable[int],
    position: int | None = None,
    section: int | None = None,
) -> None:
    """To a position counted from 0, or else to the end; within their section, or to another of the same course."""
    origin, ids = locked_section(actor, section_id), list(resource_ids)
    target = get_run_section(actor, section) if section else origin
    if target.course_id != origin.course_id:
        raise Invalid(_("Choose a section of the same course."), field="section")
    if not (moving := list(origin.placements.filter(resource__in=ids))):
        raise NotFound(_("This resource is not in this section."))
    if target != origin:
        target.placements.filter(resource__in=[each.resource_id for each in moving]).delete()
        origin.placements.filter(resource__in=ids).update(section=target)
    # What is in the trash is not listed, so it must not take up a position.
    _insert(moving, position, target.placements.filter(resource__trashed_at=None))
    audit.record(actor, "section.arranged", target, resources=ids)


@transaction.atomic
def remove_placements(*, actor: Actor, section_id: int, resource_ids: Iterable[int]) -> str:
    """Whoever could see the resources still can. Returns the token that undoes it."""
    section = locked_section(actor, section_id)
    leaving = section.placements.filter(resource__in=list(resource_ids))
    places = dict(leaving.values_list("resource", "position"))
    leaving.delete()
    announce_change(places)
    audit.record(actor, "section.thinned", section, resources=list(places))
    return _place_again.token(actor, section_id=section_id, places=list(places.items()))


def locked_section(actor: Actor, section_id: int) -> Section:
    """Read again once its course is held, as another teacher may just have changed it."""
    locked_course(actor, get_run_section(actor, section_id).course_id)
    return get_run_section(actor, section_id)


@reversal
@transaction.atomic
def _add_again(actor: Actor, row: dict[str, Any], places: list[tuple[int, int]]) -> None:
    locked_course(actor, row["course_id"])
    Section.objects.get_or_create(pk=row["pk"], defaults=row)
    _place_again.run(actor, section_id=row["pk"], places=places)


@reversal
@transaction.atomic
def _place_again(actor: Actor, section_id: int, places: list[tuple[int, int]]) -> None:
    section, positions = locked_section(actor, section_id), dict(places)
    missing = Resource.objects.filter(pk__in=positions).exclude(placements__section=section)
    back = list(missing.values_list("pk", flat=True))
    Placement.objects.bulk_create(
        Placement(section=section, resource_id=pk, position=positions[pk]) for pk in back
    )
    announce_change(back)
    audit.record(actor, "section.filled", section, resources=back)


def _insert(moving: list[Any], position: int | None, siblings: QuerySet) -> None:
    rows = list(siblings.exclude(pk__in=[each.pk for each in moving]))
    at = len(rows) if position is None else position
    rows[at:at] = moving
    moved = [(index, each) for index, each in enumerate(rows) if each.position != index]
    for index, each in moved:
        each.position = index
    siblings.model.objects.bulk_update([each for _index, each in moved], ["position"])


def _titled(section: Section, title: str) -> Section:
    section.title = " ".join(title.split())
    validate(section, exclude=["course"])
    section.save()
    return section


def _next_position(rows: QuerySet) -> int:
    return rows.aggregate(last=Max("position", default=-1))["last"] + 1
