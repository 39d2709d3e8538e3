"""A teacher pushes resources to a course or a study group, with a note and a due date."""

from collections.abc import Sequence
from datetime import date, timedelta

from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.actors import SYSTEM, Actor, require, require_system, signed_in
from accounts.models import Permission
from accounts.selectors.audiences import groups_reached_by
from accounts.selectors.courses import get_run_course
from portal.core import audit
from portal.core.errors import Invalid, NotFound
from portal.core.rates import limit_rate
from portal.core.validation import validate
from resources.models import AssignedResource, Assignment, Resource, ShelfEntry, Visibility
from resources.selectors.assignments import get_run_assignment, students_of
from resources.selectors.cards import cards
from resources.selectors.groups import seen_by_all
from resources.services.notifications import notify

MOST_RESOURCES = 20
CHANGES_AN_HOUR = 60


@transaction.atomic
def assign_resources(
    *,
    actor: Actor,
    resource_ids: Sequence[int],
    due_on: date,
    note: str = "",
    course_id: int | None = None,
    group_id: int | None = None,
) -> Assignment:
    """It shares nothing, so that a slip cannot hand out the solutions."""
    require(actor, Permission.TEACH)
    assignment = Assignment(teacher=signed_in(actor), note=note)
    if (course_id is None) == (group_id is None):
        raise Invalid(_("Choose one course or one study group."), field="audience")
    if course_id is not None:
        assignment.course = get_run_course(actor, course_id)
    elif group := groups_reached_by(actor).filter(pk=group_id or 0).first():
        assignment.group = group
    else:
        raise NotFound(_("You can assign only to your own or your students’ study groups."))
    resources = _assignable(actor, assignment, resource_ids)
    _save(actor, assignment, due_on)
    AssignedResource.objects.bulk_create(
        AssignedResource(assignment=assignment, resource=resource) for resource in resources
    )
    _tell(assignment, gettext_noop("%(teacher)s set an assignment for %(audience)s, due on %(date)s."))
    audit.record(actor, "assignment.created", assignment, resources=[resource.pk for resource in resources])
    return assignment


@transaction.atomic
def change_assignment(
    *,
    actor: Actor,
    assignment_id: int,
    note: str | None = None,
    due_on: date | None = None,
    is_withdrawn: bool | None = None,
) -> Assignment:
    """Students no longer see a withdrawn one. Its teacher can bring it back."""
    assignment = get_run_assignment(actor, assignment_id)
    is_moved = due_on not in (None, assignment.due_on)
    if note is not None:
        assignment.note = note
    if is_withdrawn is not None:
        assignment.is_withdrawn = is_withdrawn
    _save(actor, assignment, due_on if is_moved else None)
    if is_moved and not assignment.is_withdrawn:
        _tell(assignment, gettext_noop("An assignment for %(audience)s is now due on %(date)s."))
    audit.record(
        actor,
        "assignment.changed",
        assignment,
        due_on=str(assignment.due_on),
        withdrawn=assignment.is_withdrawn,
    )
    return assignment


@transaction.atomic
def remind_students(*, actor: Actor) -> None:
    """Once, the day before, and only those who have not finished."""
    require_system(actor)
    today = timezone.localdate()
    soon = Assignment.objects.filter(due_on__range=(today, today + timedelta(days=1)), is_withdrawn=False)
    for assignment in soon.filter(is_reminded=False):
        released = list(Resource.objects.released().filter(assigned__assignment=assignment))
        if released:
            done = ShelfEntry.objects.filter(resource__in=released, completed=True).values("user")
            finished = done.annotate(count=Count("pk")).filter(count=len(released)).values("user")
            message = gettext_noop("Reminder: an assignment for %(audience)s is due on %(date)s.")
            _tell(assignment, message, ~Q(pk__in=finished))
            soon.filter(pk=assignment.pk).update(is_reminded=True)


def _assignable(actor: Actor, assignment: Assignment, resource_ids: Sequence[int]) -> list[Resource]:
    ids = list(dict.fromkeys(resource_ids))
    if not 1 <= len(ids) <= MOST_RESOURCES:
        message = _("Choose between 1 and %(count)d resources.") % {"count": MOST_RESOURCES}
        raise Invalid(message, field="resources")
    if len(resources := cards(actor, ids)) < len(ids):
        raise Invalid(
            _("One of these resources does not exist, or is not shared with you."), field="resources"
        )
    if closed := _closed_to_audience(assignment, resources):
        message = _("Not everyone in %(audience)s may open “%(title)s”. It has to be shared with them first.")
        raise Invalid(message % {"audience": assignment, "title": closed}, field="resources")
    return resources


def _closed_to_audience(assignment: Assignment, resources: list[Resource]) -> Resource | None:
    """One that waits for its release time will do: students see it in the assignment from then on."""
    restricted = [resource.pk for resource in resources if resource.visibility == Visibility.PRIVATE]
    audience = Q(shares__course=assignment.course) if assignment.course else Q(shares__group=assignment.group)
    closed = Resource.objects.filter(pk__in=restricted).exclude(audience)
    if assignment.group:
        closed = closed.exclude(pk__in=seen_by_all(restricted, list(students_of(SYSTEM, assignment))))
    return closed.first()


def _save(actor: Actor, assignment: Assignment, due_on: date | None) -> None:
    limit_rate("assignment", signed_in(actor).pk, most=CHANGES_AN_HOUR, seconds=3600)
    if due_on:
        if due_on < timezone.localdate():
            raise Invalid(_("Choose today or a later date."), field="due_on")
        # The news of a date so near is reminder enough.
        assignment.due_on, assignment.is_reminded = due_on, (due_on - timezone.localdate()).days <= 1
    assignment.note = assignment.note.strip()
    validate(assignment)
    assignment.save()


def _tell(assignment: Assignment, message: str, *only: Q) -> None:
    notify(
        students_of(SYSTEM, assignment).filter(*only).values_list("pk", flat=True),
        message,
        link=assignment.get_absolute_url(),
        teacher=str(assignment.teacher),
        audience=str(assignment),
        date=assignment.due_on.isoformat(),
    )
