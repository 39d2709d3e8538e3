"""What is due, and for whom."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import SYSTEM, Actor, active_user, can, signed_in
from accounts.models import Course, Enrolment, Membership, Permission, StudyGroup, User
from accounts.selectors.audiences import courses_run_by
from portal.core.errors import Forbidden, NotFound
from portal.core.prepared import prepared
from resources.models import AssignedResource, Assignment, Resource, ResourceQuerySet
from resources.selectors.cards import cards, with_entries
from resources.selectors.titles import titled

# How long unfinished work stays before a student's eyes after its date.
OVERDUE_SHOWN = timedelta(days=14)


@dataclass(frozen=True)
class Work:
    """An assignment, with those of its resources that the person looking may see."""

    assignment: Assignment
    resources: list[Resource]

    @property
    def completed(self) -> int:
        return sum(bool(resource.entry and resource.entry.completed) for resource in self.resources)

    @property
    def is_done(self) -> bool:
        return self.completed == len(self.resources)


def _for(actor: Actor) -> Q:
    user = signed_in(actor)
    courses = user.enrolments.filter(is_teacher=False).values("course")
    addressed = Q(course__in=courses) | Q(group__in=user.memberships.values("group"))
    return addressed & Q(is_withdrawn=False) & ~Q(teacher=user)


def _run_by(actor: Actor) -> Q:
    """A course's assignments belong to all its teachers, and a group's to whoever set them."""
    if not can(actor, Permission.TEACH):
        return Q(pk=None)
    user = signed_in(actor)
    taught = user.enrolments.filter(is_teacher=True).values("course")
    return Q(course__in=taught) | (Q(teacher=user) & (Q(course=None) | Q(course__in=courses_run_by(user))))


def _about(what: Course | StudyGroup | Resource | None) -> Q:
    field = {Course: "course", StudyGroup: "group", Resource: "items__resource"}
    return Q(**{field[type(what)]: what}) if what else Q()


def _assignments(which: Q) -> QuerySet[Assignment]:
    found = Assignment.objects.filter(which).select_related("course", "group", "teacher")
    return found.order_by("-due_on", "-pk")


@prepared
def assignments_for(actor: Actor) -> QuerySet[Assignment]:
    """Those with something in them that the actor may see, latest date first."""
    visible = Resource.objects.visible_to(actor).filter(assigned__assignment=OuterRef("pk"))
    return _assignments(_for(actor)).filter(Exists(visible))


@prepared
def assignments_run_by(actor: Actor, audience: Course | StudyGroup | None = None) -> QuerySet[Assignment]:
    return _assignments(_run_by(actor) & _about(audience)).filter(is_withdrawn=False)


def get_assignment(actor: Actor, assignment_id: int) -> Assignment:
    if assignment := _reached(actor, assignment_id).first():
        return assignment
    raise NotFound(_("This assignment does not exist, or it is not for you."))


def may_run(actor: Actor, assignment: Assignment) -> bool:
    return bool(_run(actor, assignment))


@prepared
def _reached(actor: Actor, assignment_id: int) -> QuerySet[Assignment]:
    return _assignments(_for(actor) | _run_by(actor)).filter(pk=assignment_id)


@prepared
def _run(actor: Actor, assignment: Assignment) -> QuerySet[Assignment]:
    return Assignment.objects.filter(_run_by(actor), pk=assignment.pk)


def get_run_assignment(actor: Actor, assignment_id: int) -> Assignment:
    assignment = get_assignment(actor, assignment_id)
    if not may_run(actor, assignment):
        raise Forbidden(_("Only the teacher of this assignment can do this."))
    return assignment


def with_resources(actor: Actor, assignments: Iterable[Assignment]) -> list[Work]:
    return _works(actor, assignments, cards)


def with_titles(actor: Actor, assignments: Iterable[Assignment]) -> list[Work]:
    """For lists of assignments, which need only each resource's title and whether the actor has completed it."""
    return _works(actor, assignments, lambda actor, ids: with_entries(actor, _titles(actor, ids)))


def _works(
    actor: Actor, assignments: Iterable[Assignment], read: Callable[[Actor, list[int]], list[Resource]]
) -> list[Work]:
    if not (listed := list(assignments)):
        return []
    pairs = list(_held([assignment.pk for assignment in listed]))
    visible = {resource.pk: resource for resource in read(actor, list({pk for _, pk in pairs}))}
    held = defaultdict(list)
    for assignment, resource in pairs:
        if resource in visible:
            held[assignment].append(visible[resource])
    return [Work(assignment, held[assignment.pk]) for assignment in listed]


@prepared
def _held(assignment_ids: list[int]) -> QuerySet[AssignedResource, tuple[int, int]]:
    return AssignedResource.objects.filter(assignment__in=assignment_ids).values_list(
        "assignment", "resource"
    )


@prepared
def _titles(actor: Actor, ids: list[int]) -> ResourceQuerySet:
    return Resource.objects.visible_to(actor).filter(pk__in=ids).only("title")


def assignments_holding(actor: Actor, resource: Resource) -> list[Assignment]:
    """Of those for the actor that are not long past."""
    return list(_current(actor, timezone.localdate() - OVERDUE_SHOWN, resource))


def due_work(actor: Actor, course: Course | None = None, group: StudyGroup | None = None) -> list[Work]:
    """What the actor has yet to finish, soonest first: in one course or group, or anywhere."""
    current = _current(actor, timezone.localdate() - OVERDUE_SHOWN, course or group)
    return [work for work in with_titles(actor, current) if not work.is_done]


@prepared
def _current(actor: Actor, since: date, about: Course | StudyGroup | Resource | None) -> QuerySet[Assignment]:
    return _assignments(_for(actor) & _about(about)).filter(due_on__gte=since).reverse()


def students_of(actor: Actor, assignment: Assignment) -> QuerySet[User]:
    """Those it is for. Of a group that the actor is not in, only the members whom the actor teaches."""
    if assignment.course_id:
        rows: QuerySet = Enrolment.objects.filter(course=assignment.course_id, is_teacher=False)
    else:
        rows = Membership.objects.filter(group=assignment.group_id)
        if actor is not SYSTEM and not rows.filter(user=active_user(actor)).exists():
            rows = rows.filter(user__enrolments__course__in=courses_run_by(actor))
    return User.objects.filter(pk__in=rows.values("user"), is_active=True).exclude(
        pk=assignment.teacher_id or 0
    )


def resources_to_assign(actor: Actor, matching: str, course_id: int | None) -> ResourceQuerySet:
    """Those whose title matches; otherwise the course's; otherwise the actor's own."""
    visible = Resource.objects.visible_to(actor).order_by("-pk")
    if matching:
        return visible.filter(pk__in=titled([matching]))
    placed = visible.filter(placements__section__course=course_id or 0)
    if placed.exists():
        return placed.order_by("placements__section__position", "placements__position")
    return visible.filter(owner=active_user(actor))
