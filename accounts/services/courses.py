"""Creating courses, and enrolling their teachers and students."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor, active_user, can, require
from accounts.models import Course, Enrolment, Permission, User
from accounts.selectors.courses import get_run_course
from accounts.selectors.people import all_called, people, username_key
from portal.core import audit, counters
from portal.core.errors import Invalid, NotFound, TooLarge
from portal.core.undo import reversal
from portal.core.validation import validate

MOST_AT_ONCE = 5000


@dataclass(frozen=True)
class Enrolled:
    added: int
    already: int
    unknown: list[str]  # usernames without an active account
    unchecked: list[str]  # usernames that their owners chose, and that were left out for it


@transaction.atomic
def create_course(*, actor: Actor, code: str, name: str, term: str = "", description: str = "") -> Course:
    """Whoever creates it teaches it."""
    require(actor, Permission.TEACH)
    course = _saved(Course(code=code, name=name, term=term, description=description))
    if user := active_user(actor):
        Enrolment.objects.create(course=course, user=user, is_teacher=True)
    audit.record(actor, "course.created", course)
    return course


@transaction.atomic
def change_course(*, actor: Actor, course_id: int, **changes: str) -> Course:
    course = locked_course(actor, course_id)
    for field, value in changes.items():
        setattr(course, field, value)
    audit.record(actor, "course.changed", _saved(course))
    return course


@transaction.atomic
def enrol(
    *,
    actor: Actor,
    course_id: int,
    usernames: Iterable[str],
    as_teachers: bool = False,
    even_unchecked: bool = False,
) -> Enrolled:
    """Enrol those that exist, and name the rest. A student can become a teacher this way, but not the reverse.

    Whoever chose their own username may have taken a student number from the class list, so they need `even_unchecked`.
    """
    course = locked_course(actor, course_id)
    found, unknown = _people_called(actor, usernames)
    unchecked = set() if even_unchecked else _unchecked_strangers(course, found)
    found = [user for user in found if user.username not in unchecked]
    if as_teachers and (unfit := [user for user in found if not can(user, Permission.TEACH)]):
        message = _("%(name)s does not have a teacher’s role. An admin can change that.")
        raise Invalid(message % {"name": unfit[0]}, field="usernames")
    present = course.enrolments.filter(user__in=found)
    promoted = present.filter(is_teacher=False).update(is_teacher=True) if as_teachers else 0
    known = set(present.values_list("user", flat=True))
    new = Enrolment.objects.bulk_create(
        Enrolment(course=course, user=user, is_teacher=as_teachers) for user in found if user.pk not in known
    )
    if new or promoted:
        counters.bump(counters.VISIBILITY)
        audit.record(actor, "course.enrolled", course, count=len(new) + promoted, as_teachers=as_teachers)
    return Enrolled(len(new) + promoted, len(known) - promoted, unknown, sorted(unchecked))


@transaction.atomic
def unenrol(*, actor: Actor, course_id: int, user_ids: Iterable[int]) -> str:
    """Returns the token that undoes it."""
    course = locked_course(actor, course_id)
    if not (user_ids := list(user_ids)):
        raise Invalid(_("Tick the people first."))
    leaving = course.enrolments.filter(user__in=user_ids)
    if not (places := dict(leaving.values_list("user", "is_teacher"))):
        raise NotFound(_("This person is not in the course."))
    leaving.delete()
    if any(places.values()) and not course.enrolments.filter(is_teacher=True).exists():
        raise Invalid(_("A course needs a teacher. Add another teacher first."))
    counters.bump(counters.VISIBILITY)
    audit.record(actor, "course.unenrolled", course, count=len(places))
    return _enrol_again.token(actor, course_id=course_id, places=list(places.items()))


@reversal
@transaction.atomic
def _enrol_again(actor: Actor, course_id: int, places: list[tuple[int, bool]]) -> None:
    course, teaches = locked_course(actor, course_id), dict(places)
    back = User.objects.filter(pk__in=teaches).exclude(enrolments__course=course)
    new = Enrolment.objects.bulk_create(
        Enrolment(course=course, user=user, is_teacher=teaches[user.pk]) for user in back
    )
    counters.bump(counters.VISIBILITY)
    audit.record(actor, "course.enrolled", course, count=len(new))


def locked_course(actor: Actor, course_id: int) -> Course:
    """A course that the actor runs, held until the transaction ends, so that its changes happen in turn."""
    return Course.objects.select_for_update().get(pk=get_run_course(actor, course_id).pk)


def _saved(course: Course) -> Course:
    course.code, course.name, course.term = (
        " ".join(text.split()) for text in (course.code, course.name, course.term)
    )
    validate(course)
    course.save()
    return course


def _people_called(actor: Actor, usernames: Iterable[str]) -> tuple[list[User], list[str]]:
    wanted = {username_key(name): name for name in usernames}
    if len(wanted) > MOST_AT_ONCE:
        message = _("Enrol at most %(count)d people at a time.") % {"count": MOST_AT_ONCE}
        raise TooLarge(message, field="usernames")
    found = list(all_called(people(actor), wanted.values()))
    known = {username_key(user.username) for user in found}
    return found, [name for lower, name in wanted.items() if lower not in known]


def _unchecked_strangers(course: Course, users: list[User]) -> set[str]:
    unchecked = {user.username for user in users if user.is_self_registered}
    present = course.enrolments.filter(user__username__in=unchecked)
    return unchecked.difference(present.values_list("user__username", flat=True))
