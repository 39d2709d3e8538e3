"""The courses and study groups that someone may address."""

from django.db.models import Q, QuerySet

from accounts.actors import Actor, active_user, can
from accounts.models import Course, Enrolment, Membership, Permission, StudyGroup


def courses_run_by(actor: Actor) -> QuerySet[Course]:
    """Those that the actor teaches, or all of them for someone who manages resources."""
    if can(actor, Permission.MANAGE_RESOURCES):
        return Course.objects.all()
    if not can(actor, Permission.TEACH):
        return Course.objects.none()
    return Course.objects.filter(
        pk__in=Enrolment.objects.filter(user=active_user(actor), is_teacher=True).values("course")
    )


def groups_reached_by(actor: Actor) -> QuerySet[StudyGroup]:
    """The actor's own study groups, and those with a member in a course that the actor runs."""
    groups = StudyGroup.objects.order_by("name")
    if can(actor, Permission.MANAGE_RESOURCES):
        return groups
    taught = Enrolment.objects.filter(course__in=courses_run_by(actor)).values("user")
    members = Membership.objects.filter(Q(user=active_user(actor)) | Q(user__in=taught))
    return groups.filter(pk__in=members.values("group"))
