"""A course's sections, and the places of resources in them."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.models import Course
from accounts.services.courses import locked_course
from portal.core import audit
from portal.core.errors import NotFound
from portal.core.validation import validate
from resources.models import Placement, Resource, Section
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


def locked_section(actor: Actor, section_id: int) -> Section:
    """A section of a course that the actor runs, with the course held."""
    course = Course.objects.filter(sections=section_id).first()
    if course and (section := locked_course(actor, course.pk).sections.filter(pk=section_id).first()):
        return section
    raise NotFound(_("This section no longer exists."))


def _titled(section: Section, title: str) -> Section:
    section.title = " ".join(title.split())
    validate(section, exclude=["course"])
    section.save()
    return section


def _next_position(rows: QuerySet) -> int:
    return rows.aggregate(last=Max("position", default=-1))["last"] + 1
