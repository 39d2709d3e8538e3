"""What has just happened on the campus, done through the same services as the pages."""

from datetime import date, datetime

from accounts.models import Course, StudyGroup, User
from accounts.services.groups import invite
from portal.demo.syllabus import Handout
from recommender.services.group_plans import plan_resource, vote
from resources.models import Rating, Resource
from resources.services.assignments import assign_resources
from resources.services.reports import send_report
from resources.services.sharing import change_audience
from resources.services.trash import trash_resource


def tell_story(handout: Handout, next_week: datetime) -> None:
    resource = Resource.objects.get(import_id=handout.id)
    owner, course = (
        User.objects.get(username=handout.owner),
        frozenset([Course.objects.get(code=handout.course).pk]),
    )
    if handout.story == "restricted":
        change_audience(actor=owner, resource_id=resource.pk, courses=course)
    elif handout.story == "scheduled":
        change_audience(actor=owner, resource_id=resource.pk, courses=course, release_at=next_week)
    elif handout.story == "trashed":
        trash_resource(actor=owner, resource_id=resource.pk)
    elif handout.story == "pushed":
        critic = Rating.objects.filter(resource=resource).earliest("stars", "pk").user
        details = "It only advertises a paid seminar, and the five-star reviews look odd."
        send_report(actor=critic, resource_id=resource.pk, reason="abusive", details=details)


def set_assignments(due_on: date) -> None:
    teacher = User.objects.get(username="teacher")
    for code, handouts, note in (
        ("FIN101", ["FIN101-07", "FIN101-08"], "Bring your NPV for the café case to the seminar."),
        (
            "ENT110",
            ["ENT110-03", "ENT110-05"],
            "Finish your interviews, then choose the MVP that tests your riskiest guess.",
        ),
    ):
        assign_resources(
            actor=teacher,
            course_id=Course.objects.get(code=code).pk,
            resource_ids=[_key(handout) for handout in handouts],
            due_on=due_on,
            note=note,
        )


def stir_groups() -> None:
    """The one-click student's own group has a plan and votes, and another group has invited them."""
    student = User.objects.get(username="student")
    group = StudyGroup.objects.get(owner=student)
    others = [member.user for member in group.memberships.exclude(user=student).order_by("pk")]
    for handout, is_done in (("FIN101-05", True), ("FIN101-07", False), ("FIN101-08", False)):
        plan_resource(actor=others[0], group_id=group.pk, resource_id=_key(handout), is_done=is_done)
    for place, member in enumerate(others):
        vote(actor=member, group_id=group.pk, resource_id=_key("FIN101-10"), value=1)
        vote(actor=member, group_id=group.pk, resource_id=_key("FIN101-11"), value=-1 if place == 0 else 1)
    inviting = StudyGroup.objects.filter(name__contains=Course.objects.get(code="MATH210").name).earliest(
        "pk"
    )
    invite(actor=User.objects.get(pk=inviting.owner_id or 0), group_id=inviting.pk, user_id=student.pk)


def _key(handout_id: str) -> int:
    return Resource.objects.get(import_id=handout_id).pk
