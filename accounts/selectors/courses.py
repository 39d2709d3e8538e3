"""Courses and who is in them. Everyone signed in may know that a course exists, and who teaches it."""

from django.db.models import Prefetch, Q, QuerySet
from django.utils.translation import gettext as _

from accounts.actors import SYSTEM, Actor, active_user, signed_in
from accounts.models import Course, Enrolment
from accounts.selectors.audiences import courses_run_by
from portal.core.errors import Forbidden, NotFound
from portal.core.prepared import prepared


def courses(actor: Actor, matching: str = "") -> QuerySet[Course]:
    """Each has `teaching`, the enrolments of its teachers, fetched for all at once."""
    if actor is not SYSTEM:
        signed_in(actor)
    found = Course.objects.prefetch_related(Prefetch("enrolments", _teaching(), to_attr="teaching"))
    for word in matching.split()[:10]:
        found = found.filter(Q(code__icontains=word) | Q(name__icontains=word) | Q(term__icontains=word))
    return found


def own_courses(actor: Actor, matching: str = "") -> QuerySet[Course]:
    """Those that the actor takes or teaches, newest first."""
    return courses(actor, matching).filter(pk__in=_own_ids(actor)).order_by("-pk")


def other_courses(actor: Actor, matching: str = "") -> QuerySet[Course]:
    return courses(actor, matching).exclude(pk__in=_own_ids(actor))


def get_course(actor: Actor, course_id: int) -> Course:
    if course := _course(actor, course_id).first():
        course.teaching = list(_teaching_in(course))  # type: ignore[attr-defined]
        return course
    raise NotFound(_("There is no such course."))


def may_run(actor: Actor, course: Course) -> bool:
    return bool(_run(actor, course))


def get_run_course(actor: Actor, course_id: int) -> Course:
    course = get_course(actor, course_id)
    if not may_run(actor, course):
        raise Forbidden(_("Only the teachers of this course can do this."))
    return course


def is_enrolled(actor: Actor, course: Course) -> bool:
    return bool(_enrolment(actor, course))


def roster(actor: Actor, course_id: int, matching: str = "") -> QuerySet[Enrolment]:
    """Teachers first. Only those who run the course may see it."""
    enrolments = get_run_course(actor, course_id).enrolments.select_related("user")
    if words := matching.strip():
        enrolments = enrolments.filter(Q(user__name__icontains=words) | Q(user__username__icontains=words))
    return enrolments.order_by("-is_teacher", "user__username")


def _own_ids(actor: Actor) -> QuerySet:
    return Enrolment.objects.filter(user=active_user(actor)).values_list("course")


def _teaching() -> QuerySet[Enrolment]:
    return Enrolment.objects.filter(is_teacher=True).select_related("user").order_by("pk")


@prepared
def _teaching_in(course: Course) -> QuerySet[Enrolment]:
    return _teaching().filter(course=course)


@prepared
def _course(actor: Actor, course_id: int) -> QuerySet[Course]:
    return courses(actor).filter(pk=course_id)


@prepared
def _run(actor: Actor, course: Course) -> QuerySet[Course]:
    return courses_run_by(actor).filter(pk=course.pk)


@prepared
def _enrolment(actor: Actor, course: Course) -> QuerySet:
    return _own_ids(actor).filter(course=course)
