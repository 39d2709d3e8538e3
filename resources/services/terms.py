"""A course from one term to the next: copying it, and deleting it."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.actors import Actor, can
from accounts.models import Course, Permission
from accounts.selectors.courses import get_run_course
from accounts.services.courses import create_course, enrol, locked_course
from portal.core import audit
from resources.models import Placement, Resource, Section, Visibility
from resources.selectors.audience import Audience, audience_of
from resources.selectors.outline import course_resources
from resources.selectors.resources import may_control
from resources.services.changes import announce_change, lock_resources
from resources.services.editing import create_resource
from resources.services.sharing import apply_audience


@dataclass
class Copy:
    """The new course, and the ids of its resources by what became of them."""

    course: Course
    shared: list[int] = field(default_factory=list)
    rescheduled: list[int] = field(default_factory=list)  # new resources, with release times of their own
    held_back: list[int] = field(default_factory=list)  # timed, and not shared with the new class
    of_others: list[int] = field(default_factory=list)  # only their owners can share them
    open_early: list[int] = field(default_factory=list)  # timed, but for the whole campus


@transaction.atomic
def copy_course(
    *,
    actor: Actor,
    course_id: int,
    term: str,
    weeks_later: int | None = None,
    with_teachers: bool = True,
    **names: str,
) -> Copy:
    """Its sections, placements and the actor's shares, but no students. `names` are a new code or name.

    A resource has one release time for all who share it, so sharing a timed one would hand the new class the
    solutions on last term's date, and moving the time would take them from the old class. With `weeks_later`
    the new course gets a copy of its own, released that much later. Otherwise it is placed but not shared.
    """
    old = get_run_course(actor, course_id)
    details = {"code": old.code, "name": old.name, "description": old.description, "term": term} | names
    copy = Copy(create_course(actor=actor, **details))
    lock_resources(course_resources(old).values_list("pk", flat=True))
    if with_teachers:
        teachers = [each.user for each in old.enrolments.filter(is_teacher=True).select_related("user__role")]
        usernames = [user.username for user in teachers if can(user, Permission.TEACH)]
        enrol(
            actor=actor, course_id=copy.course.pk, usernames=usernames, as_teachers=True, even_unchecked=True
        )

    stand_ins, shared = {}, set(old.shares.values_list("resource", flat=True))
    for resource in course_resources(old).filter(trashed_at=None).order_by("pk"):
        stand_ins[resource.pk] = resource.pk
        if resource.release_at and resource.visibility != Visibility.PRIVATE:
            copy.open_early.append(resource.pk)
        elif resource.pk in shared:
            stand_ins[resource.pk] = _carry_over(actor, resource, copy, weeks_later)

    for section in old.sections.prefetch_related("placements"):
        twin = Section.objects.create(course=copy.course, title=section.title, position=section.position)
        Placement.objects.bulk_create(
            Placement(section=twin, resource_id=stand_ins[each.resource_id], position=each.position)
            for each in section.placements.all()
            if each.resource_id in stand_ins
        )
    announce_change(stand_ins.values())
    audit.record(actor, "course.copied", copy.course, original=old.pk, shared=copy.shared)
    return copy


@transaction.atomic
def delete_course(*, actor: Actor, course_id: int) -> None:
    """With its sections, enrolments and shares. The resources stay."""
    course = locked_course(actor, course_id)
    resource_ids = list(course_resources(course).values_list("pk", flat=True))
    audit.record(actor, "course.deleted", course)
    course.delete()
    announce_change(resource_ids)


def _carry_over(actor: Actor, resource: Resource, copy: Copy, weeks_later: int | None) -> int:
    """Give the new class what the old one had, where that is safe. Returns the id to place."""
    if not may_control(actor, resource):
        copy.of_others += [resource.pk] if resource.visibility == Visibility.PRIVATE else []
        return resource.pk
    audience, new_class = audience_of(resource), frozenset([copy.course.pk])
    if resource.release_at is None:
        apply_audience(actor, resource, replace(audience, courses=audience.courses | new_class))
        copy.shared.append(resource.pk)
        return resource.pk
    # In local time, so that nine o'clock stays nine o'clock across a change to summer time.
    release_at = timezone.localtime(resource.release_at) + timedelta(weeks=weeks_later or 0)
    if not weeks_later or release_at <= timezone.now() or resource.is_taken_down or not resource.is_published:
        copy.held_back.append(resource.pk)
        return resource.pk
    audience = Audience(Visibility.PRIVATE, release_at, courses=new_class)
    copy.rescheduled.append(create_resource(actor=actor, details=resource.details(), audience=audience).pk)
    return copy.rescheduled[-1]
