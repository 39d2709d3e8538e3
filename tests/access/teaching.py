from django.core.cache import cache

from portal.core.models import SiteSettings
from resources.models import Subject
from resources.models.review import Decision
from resources.services.activity import rate_resource
from resources.services.editing import update_resource
from resources.services.reports import send_report, settle_report
from resources.services.sections import add_section, place_resources, remove_section
from tests import campus
from tests.access.resources import given
from tests.access.rules import ADMIN, ANYONE, CONTROLLERS, EDITORS, READERS, SIGNED_IN, TEACHERS, Rule, one

RUNNERS = {"owner", "admin"}
REVIEWERS, MODERATORS = {"reviewer", "admin"}, {"moderator", "admin"}
SCORED = dict.fromkeys(Decision.CRITERIA, 4) | {"number": 3, "approve": True}
COURSE = {"code": "FIN301", "name": "Derivatives", "term": "Autumn"}


def course(world):
    return [world.course.pk]


def section(world):
    made = add_section(actor=world.owner, course_id=world.course.pk, title="Week 1")
    place_resources(actor=world.owner, section_id=made.pk, resource_ids=one(world))
    world.section = made.pk
    return [made.pk]


def filled_course(world):
    section(world)
    return course(world)


def placement(world):
    return section(world) + one(world)


def ticked(**more):
    return lambda world: {"resource": world.resource.pk, **more}


def chosen(**more):
    return lambda world: {"resources": one(world), **more}


def removed(field):
    return lambda world: {field: remove_section(actor=world.owner, section_id=section(world)[0])}


def waiting(world):
    SiteSettings.objects.update_or_create(pk=1, defaults={"review_required": True})
    return [update_resource(actor=world.owner, resource_id=world.resource.pk, changes={"tags": ["new"]}).pk]


def reported(world):
    cache.clear()  # The rate limit outlives the rollback between roles.
    return [send_report(actor=world.classmate, resource_id=world.resource.pk, reason="broken").pk]


def taken_down(world):
    settle_report(actor=world.admin, report_id=reported(world)[0], outcome="taken_down", note="Not yours.")
    return one(world)


def public(world):
    return [campus.resource(world.owner, visibility="public").pk]


def written_review(world):
    resource_id = public(world)[0]
    rate_resource(actor=world.student, resource_id=resource_id, stars=1, comment="Rude words.")
    return [resource_id, world.student.pk]


def subject(world):
    return [Subject.objects.create(name="Finance").pk]


def after(prepare):
    return lambda world: prepare(world)[:0]


RULES = [
    Rule("teaching:courses", SIGNED_IN),
    Rule("teaching:new_course", TEACHERS, "post", data=given(**COURSE)),
    Rule("teaching:course", SIGNED_IN, args=filled_course),
    Rule("teaching:edit_course", RUNNERS, args=course),
    Rule("teaching:edit_course", RUNNERS, "post", course, given(**COURSE)),
    Rule("teaching:delete_course", RUNNERS, "post", course, given(code="FIN201")),
    Rule("teaching:copy_course", RUNNERS, args=course),
    Rule("teaching:copy_course", RUNNERS, "post", filled_course, given(**COURSE)),
    Rule("teaching:share_with_class", RUNNERS, "post", course, ticked()),
    Rule("teaching:people", RUNNERS, args=course, data=given(q="student")),
    Rule("teaching:people", RUNNERS, "post", course, given(usernames="student")),
    Rule("teaching:remove_people", RUNNERS, "post", course, lambda world: {"person": world.classmate.pk}),
    Rule("teaching:add_section", RUNNERS, "post", course, given(title="Week 2")),
    Rule("teaching:section", RUNNERS, args=section),
    Rule("teaching:section", RUNNERS, "post", section, given(title="Bonds")),
    Rule("teaching:move_section", RUNNERS, "post", section, given(place=1)),
    Rule("teaching:remove_section", RUNNERS, "post", section),
    Rule("teaching:place", RUNNERS, "post", section, ticked()),
    Rule("teaching:arrange", RUNNERS, "post", section, ticked(place=1)),
    Rule("teaching:arrange", RUNNERS, "post", section, ticked(remove="")),
    Rule("teaching:undo", {"owner"}, "post", data=removed("token")),
    Rule("teaching:bulk", SIGNED_IN, "post", lambda world: ["details"], ticked()),
    Rule("teaching:bulk", EDITORS, "post", lambda world: ["details"], ticked(type="tool", apply="")),
    Rule(
        "teaching:bulk",
        CONTROLLERS,
        "post",
        lambda world: ["audience"],
        ticked(visibility="public", apply=""),
    ),
    Rule("teaching:bulk_trash", CONTROLLERS, "post", data=ticked()),
    Rule("teaching:statistics", SIGNED_IN),
    Rule("teaching:resource_statistics", EDITORS, args=one),
    Rule("teaching:course_statistics", RUNNERS, args=course),
    Rule("teaching:review_queue", REVIEWERS, args=after(waiting)),
    Rule("teaching:review", REVIEWERS, args=waiting),
    Rule("teaching:review", REVIEWERS, "post", waiting, given(**SCORED)),
    Rule("teaching:decisions", EDITORS, args=one),
    Rule("teaching:report", READERS, args=one),
    Rule("teaching:report", ANYONE, "post", public, given(reason="broken")),
    Rule("teaching:reports", MODERATORS, args=after(reported)),
    Rule("teaching:settle_report", MODERATORS, args=reported),
    Rule("teaching:settle_report", MODERATORS, "post", reported, given(outcome="dismissed")),
    Rule("teaching:put_back", MODERATORS, "post", taken_down),
    Rule("teaching:remove_review", MODERATORS, "post", written_review),
    Rule("teaching:subjects", ADMIN),
    Rule("teaching:subject", ADMIN, "post", subject, given(name="Money", save="")),
    Rule("teaching:remove_subject", ADMIN, "post", subject),
    Rule("api:courses", SIGNED_IN),
    Rule("api:courses", TEACHERS, "post", data=given(**COURSE)),
    Rule("api:course", SIGNED_IN, args=course),
    Rule("api:course", RUNNERS, "patch", course, given(name="Finance")),
    Rule("api:course", RUNNERS, "delete", course),
    Rule("api:copy_course", RUNNERS, "post", filled_course, given(term="Autumn")),
    Rule("api:course_people", RUNNERS, args=course),
    Rule("api:course_people", RUNNERS, "post", course, given(usernames=["student"])),
    Rule("api:enrolment", RUNNERS, "delete", lambda world: [world.course.pk, world.classmate.pk]),
    Rule("api:sections", SIGNED_IN, args=filled_course),
    Rule("api:sections", RUNNERS, "post", course, given(title="Week 2")),
    Rule("api:section", RUNNERS, "patch", section, given(position=0)),
    Rule("api:section", RUNNERS, "delete", section),
    Rule("api:placements", RUNNERS, "post", section, chosen()),
    Rule("api:placement", RUNNERS, "patch", placement, given(position=0)),
    Rule("api:placement", RUNNERS, "delete", placement),
    Rule("api:undo", {"owner"}, "post", data=removed("undo")),
    Rule("api:bulk_details", EDITORS, "post", data=chosen(type="tool")),
    Rule("api:bulk_audience", CONTROLLERS, "post", data=chosen(visibility="public")),
    Rule(
        "api:bulk_place",
        RUNNERS,
        "post",
        after(section),
        lambda w: {"resources": one(w), "section": w.section},
    ),
    Rule("api:bulk_trash", CONTROLLERS, "post", data=chosen()),
    Rule("api:own_statistics", SIGNED_IN),
    Rule("api:resource_statistics", EDITORS, args=one),
    Rule("api:course_statistics", RUNNERS, args=course),
    Rule("api:review_queue", REVIEWERS, args=after(waiting)),
    Rule("api:review", REVIEWERS, args=waiting),
    Rule("api:review", REVIEWERS, "post", waiting, given(**SCORED)),
    Rule("api:decisions", EDITORS, args=one),
    Rule("api:send_report", READERS, "post", one, given(reason="broken")),
    Rule("api:send_report", SIGNED_IN | {"visitor"}, "post", public, given(reason="broken")),
    Rule("api:reports", MODERATORS, args=after(reported)),
    Rule("api:settle_report", MODERATORS, "post", reported, given(outcome="dismissed")),
    Rule("api:takedown", MODERATORS, "delete", taken_down),
    Rule("api:moderators_notes", EDITORS, args=taken_down),
    Rule("api:written_review", MODERATORS, "delete", written_review),
    Rule("api:new_subject", ADMIN, "post", data=given(name="Finance")),
    Rule("api:subject", ADMIN, "patch", subject, given(name="Money")),
    Rule("api:subject", ADMIN, "delete", subject),
    Rule(
        "api:merge_subject",
        ADMIN,
        "post",
        subject,
        lambda world: {"into": Subject.objects.create(name="Law").pk},
    ),
]
