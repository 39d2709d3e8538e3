from datetime import date

from accounts.models import Invitation
from recommender.models import Ring, RingMember, RingTarget
from resources.models import Assignment
from tests import campus
from tests.access.rules import SIGNED_IN, TEACHERS, Rule

OWNER, MEMBERS, INVITED = {"student"}, {"student", "classmate"}, {"reviewer"}
MODERATORS = {"moderator", "admin"}
LATER = date(2100, 1, 1)


def group(world):
    """`student` owns it, `classmate` is in it, and `reviewer` is invited. Only `classmate` may see the secret."""
    made = campus.group(world.student, world.classmate)
    Invitation.objects.create(group=made, user=world.reviewer, sender=world.student)
    return [made.pk]


def group_and_resource(world):
    return [*group(world), campus.resource(world.owner).pk]


def group_and(role):
    return lambda world: [*group(world), getattr(world, role).pk]


def stranger(world):
    return [campus.person("stranger").pk]


def assignment(world):
    made = Assignment.objects.create(course=world.course, teacher=world.owner, due_on=LATER)
    made.items.create(resource=world.resource)
    return [made.pk]


def new_assignment(world):
    return {"course": world.course.pk, "resources": [campus.resource(world.owner).pk], "due_on": LATER}


def ring(world):
    made = Ring.objects.create(state="confirmed", suspicion=0.9, is_suspected=True, evidence=[])
    RingMember.objects.create(ring=made, user=world.student)
    RingTarget.objects.create(ring=made, resource=world.resource, push="up")
    return [made.pk]


def ring_member(world):
    return [*ring(world), world.student.pk]


def given(**data):
    return lambda world: data


def removal(world):
    return {"person": world.reviewer.pk, "action": "withdraw"}


RULES = [
    Rule("groups:trust", SIGNED_IN),
    Rule("groups:trust_person", SIGNED_IN, "post", stranger),
    Rule("groups:list", SIGNED_IN),
    Rule("groups:group", MEMBERS, args=group),
    Rule("groups:vote", MEMBERS, "post", group_and_resource, given(value=1)),
    Rule("groups:suggest", MEMBERS, "post", group_and_resource),
    Rule("groups:plan", MEMBERS, "post", group_and_resource, given(action="add")),
    Rule("groups:answer", INVITED, "post", group, given(accept="")),
    Rule("groups:members", MEMBERS, args=group),
    Rule("groups:member", OWNER, "post", group, removal),
    Rule("groups:leave", MEMBERS, "post", group),
    Rule("groups:settings", OWNER, "post", group, given(name="Ours", fusion="equal")),
    Rule("groups:delete", OWNER, "post", group),
    Rule("groups:assignments", SIGNED_IN, data=lambda world: assignment(world) and {}),
    Rule("groups:assignments_set", TEACHERS),
    Rule("groups:new_assignment", TEACHERS, data=lambda world: {"resource": world.resource.pk}),
    Rule("groups:assignment", {"owner", "classmate"}, args=assignment),
    Rule("groups:edit_assignment", {"owner"}, "post", assignment, given(due_on=LATER)),
    Rule("groups:withdraw_assignment", {"owner"}, "post", assignment),
    Rule("groups:rings", MODERATORS),
    Rule("groups:confirmed_rings", MODERATORS),
    Rule("groups:cleared_rings", MODERATORS),
    Rule("groups:check_rings", MODERATORS, "post"),
    Rule("groups:ring", MODERATORS, args=ring),
    Rule("groups:decide_ring", MODERATORS, "post", ring, given(state="open", revision=1)),
    Rule("groups:ring_member", MODERATORS, "post", ring_member, given(clear="")),
    Rule("api:trust", SIGNED_IN),
    Rule("api:trust_suggestions", SIGNED_IN),
    Rule("api:trust_person", SIGNED_IN, "put", stranger),
    Rule("api:trust_person", SIGNED_IN, "delete", stranger),
    Rule("api:groups", SIGNED_IN),
    Rule("api:groups", SIGNED_IN, "post", data=given(name="Ours")),
    Rule("api:group", MEMBERS, args=group),
    Rule("api:group", OWNER, "patch", group, given(fusion="equal")),
    Rule("api:group", OWNER, "delete", group),
    Rule("api:group_owner", OWNER, "put", group, lambda world: {"user": world.classmate.pk}),
    Rule("api:group_member", MEMBERS, "delete", group_and("classmate")),
    Rule("api:group_member", OWNER, "delete", group_and("student")),
    Rule("api:group_invitations", MEMBERS, args=group),
    Rule("api:group_invitations", OWNER, "post", group, lambda world: {"user": world.colleague.pk}),
    Rule("api:group_invitation", OWNER, "delete", group_and("reviewer")),
    Rule("api:own_invitations", SIGNED_IN),
    Rule("api:group_answer", INVITED, "post", group, given(accept=True)),
    Rule("api:group_list", MEMBERS, args=group),
    Rule("api:group_vote", MEMBERS, "put", group_and_resource, given(value=-1)),
    Rule("api:group_plan", MEMBERS, args=group),
    Rule("api:group_planned", MEMBERS, "put", group_and_resource),
    Rule("api:group_planned", MEMBERS, "delete", group_and_resource),
    Rule("api:own_assignments", SIGNED_IN, data=lambda world: assignment(world) and {}),
    Rule("api:assignments", SIGNED_IN, data=lambda world: assignment(world) and {}),
    Rule("api:assignments", {"owner", "admin"}, "post", data=new_assignment),
    Rule("api:assignment", {"owner", "classmate"}, args=assignment),
    Rule("api:assignment", {"owner"}, "patch", assignment, given(note="Read it twice.")),
    Rule("api:assignment_progress", {"owner"}, args=assignment),
    Rule("api:rings", MODERATORS),
    Rule("api:check_rings", MODERATORS, "post"),
    Rule("api:ring", MODERATORS, args=ring),
    Rule("api:ring", MODERATORS, "put", ring, given(state="cleared")),
    Rule("api:ring_members", MODERATORS, args=ring),
    Rule("api:ring_member", MODERATORS, "put", ring_member, given(is_cleared=True)),
]
