"""A course's sections with their resources, as one person may see them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.actors import Actor, active_user
from accounts.models import Course, Enrolment
from accounts.selectors.audiences import courses_run_by
from accounts.selectors.courses import get_run_course, may_run
from portal.core.errors import NotFound
from portal.core.prepared import prepared
from resources.models import Placement, Resource, ResourceQuerySet, Section, Share, Visibility
from resources.selectors.cards import with_entries
from resources.selectors.resources import may_control
from resources.selectors.titles import titled

LISTED_FIELDS = (
    *("title", "type", "file_name", "owner", "live_version"),
    *("visibility", "release_at", "is_published", "is_taken_down"),
)


class Obstacle(models.TextChoices):
    """Why the class cannot see a resource of its course."""

    TAKEN_DOWN = "taken_down", _("Taken down by a moderator")
    NOT_SHARED = "not_shared", _("Not shared with the class")
    NOT_PUBLISHED = "not_published", _("Not published yet")
    NOT_RELEASED = "not_released", _("Not released yet")


@dataclass(frozen=True)
class Item:
    id: int
    resource: Resource | None  # None tells a teacher that a colleague's restricted resource is here
    obstacle: Obstacle | None = None
    may_share: bool = False

    @property
    def is_completed(self) -> bool:
        return bool(self.resource and self.resource.entry and self.resource.entry.completed)


@dataclass(frozen=True)
class Part:
    section: Section | None  # None holds what is shared with the course but has no place in it
    items: list[Item]

    @property
    def completed(self) -> int:
        return sum(item.is_completed for item in self.items)


@dataclass(frozen=True)
class Outline:
    parts: list[Part]
    is_run: bool

    @property
    def section_count(self) -> int:
        return sum(part.section is not None for part in self.parts)

    @cached_property
    def items(self) -> list[Item]:
        """Each resource once."""
        return list({item.id: item for part in self.parts for item in part.items}.values())

    @property
    def completed(self) -> int:
        return sum(item.is_completed for item in self.items)

    @property
    def up_next(self) -> Resource | None:
        return next((item.resource for item in self.items if not item.is_completed), None)

    @property
    def unshared(self) -> list[Item]:
        return [item for item in self.items if item.obstacle == Obstacle.NOT_SHARED]

    @property
    def safe_to_share(self) -> list[int]:
        """Not those with a release time: it may be last term's, so each needs a decision of its own."""
        return [
            item.id
            for item in self.unshared
            if item.may_share and item.resource and not item.resource.release_at
        ]


def course_resources(course: Course) -> ResourceQuerySet:
    """Those placed in it or shared with it, whoever may see them."""
    placed = Placement.objects.filter(section__course=course).order_by().values("resource")
    return Resource.objects.filter(
        pk__in=placed.union(Share.objects.filter(course=course).values("resource"))
    )


def outline_of(actor: Actor, course: Course) -> Outline:
    """Its teachers also get empty sections, and what keeps the class from each resource."""
    is_run = may_run(actor, course)
    resources = with_entries(actor, _listed(actor, course, is_run))
    if is_run:
        shared = set(course.shares.values_list("resource", flat=True))
        items = {
            each.pk: Item(each.pk, each, _obstacle(each, each.pk in shared), may_control(actor, each))
            for each in resources
        }
    else:
        items = {each.pk: Item(each.pk, each) for each in resources}

    places = list(_places(course))
    by_section = defaultdict(list)
    for section_id, pk in places:
        if pk in items or is_run:
            by_section[section_id].append(items.get(pk) or Item(pk, None))
    placed = {pk for _section, pk in places}
    parts = [Part(section, by_section[section.pk]) for section in _sections(course)]
    parts.append(Part(None, [item for pk, item in items.items() if pk not in placed]))
    return Outline([part for part in parts if part.items or (is_run and part.section)], is_run)


@prepared
def _listed(actor: Actor, course: Course, is_run: bool) -> ResourceQuerySet:
    everything = course_resources(course)
    allowed = everything.openable_by(actor) if is_run else everything.visible_to(actor)
    return allowed.only(*LISTED_FIELDS).order_by("pk")


@prepared
def _places(course: Course) -> QuerySet[Placement, tuple[int, int]]:
    placements = Placement.objects.filter(section__course=course, resource__trashed_at=None)
    return placements.values_list("section", "resource")


@prepared
def _sections(course: Course) -> QuerySet[Section]:
    return Section.objects.filter(course=course)


def get_run_section(actor: Actor, section_id: int) -> Section:
    if section := Section.objects.filter(pk=section_id).first():
        section.course = get_run_course(actor, section.course_id)
        return section
    raise NotFound(_("This section no longer exists."))


def sections_run_by(actor: Actor) -> QuerySet[Section]:
    """In the actor's own courses, newest course first. An admin's list would otherwise hold the whole campus."""
    own = courses_run_by(actor).filter(enrolments__user=active_user(actor))
    return (
        Section.objects.filter(course__in=own)
        .select_related("course")
        .order_by("-course_id", "position", "pk")
    )


@prepared
def places_of(actor: Actor, resource: Resource) -> QuerySet[Section]:
    """Where it stands in the courses that the actor takes or teaches."""
    own = Enrolment.objects.filter(user=active_user(actor)).values("course")
    return Section.objects.filter(placements__resource=resource, course__in=own).select_related("course")


def placeable(actor: Actor, section: Section, matching: str) -> ResourceQuerySet:
    """What the section lacks: the actor's own newest, or whatever they may see with these words in its title."""
    resources = Resource.objects.visible_to(actor).exclude(pk__in=section.placements.values("resource"))
    words = matching.split()[:10]
    return (resources.filter(pk__in=titled(words)) if words else resources.edited_by(actor)).order_by("-pk")


def _obstacle(resource: Resource, is_shared: bool) -> Obstacle | None:
    if resource.is_taken_down:
        return Obstacle.TAKEN_DOWN
    if resource.visibility == Visibility.PRIVATE and not is_shared:
        return Obstacle.NOT_SHARED
    if not resource.is_published:
        return Obstacle.NOT_PUBLISHED
    return Obstacle.NOT_RELEASED if resource.is_scheduled else None
