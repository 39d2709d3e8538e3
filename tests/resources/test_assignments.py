from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.actors import SYSTEM
from portal.core.errors import Invalid
from resources.models import Assignment, Resource
from resources.selectors.assignments import due_work
from resources.services.activity import mark_resource, record_view
from resources.services.assignments import assign_resources, change_assignment, remind_students
from tests import campus


def in_days(days):
    return timezone.localdate() + timedelta(days=days)


def assign(teacher, *resources, due_on=None, **audience):
    ids = [resource.pk for resource in resources]
    return assign_resources(actor=teacher, resource_ids=ids, due_on=due_on or in_days(7), **audience)


def complete(student, resource):
    mark_resource(actor=student, resource_id=resource.pk, mark="completed", on=True)


def progress(teacher, assignment):
    rows = campus.api_of(teacher).get(f"/api/v1/assignments/{assignment.pk}/progress/").json()["results"]
    return [(row["name"], row["opened"], row["completed"]) for row in rows]


def test_students_are_told_and_see_it_as_due_until_they_finish(teacher, student):
    course, notes = campus.course(teacher, student), campus.resource(teacher)
    form = {
        "audience": f"course-{course.pk}",
        "resources": [notes.pk],
        "due_on": in_days(3),
        "note": "<b>Read</b>",
    }
    address = campus.browser_of(teacher).post("/assignments/new/", form)["Location"]
    [told] = student.notifications.all()
    assert told.link == address
    assert str(told) == f"Teacher set an assignment for {course}, due on {in_days(3):%-d %b %Y}."
    assert not teacher.notifications.exists()
    client = campus.browser_of(student)
    assert "&lt;b&gt;Read&lt;/b&gt;" in client.get(address).text
    pages = ["/", f"/courses/{course.pk}/", notes.get_absolute_url()]
    assert [client.get(page).text.count(f'href="{address}"') for page in pages] == [1, 1, 1]
    complete(student, notes)
    assert [client.get(page).text.count(f'href="{address}"') for page in pages] == [0, 0, 0]


def test_progress_counts_only_the_assigned_resources_and_puts_those_behind_first(teacher, student):
    idle = campus.person("idle")
    course = campus.course(teacher, student, idle)
    first, second, other = (campus.resource(teacher, title) for title in "ABC")
    assignment = assign(teacher, first, second, course_id=course.pk)
    for resource in (first, second, other):
        record_view(actor=student, resource=resource)
    complete(student, first)
    complete(idle, other)
    assert progress(teacher, assignment) == [("Idle", 0, 0), ("Student", 2, 1)]
    tallies = campus.browser_of(teacher).get(assignment.get_absolute_url()).context["tallies"]
    assert [(tally.opened, tally.completed) for tally in tallies] == [(1, 1), (1, 0)]


def test_in_a_group_a_teacher_sees_only_their_own_students(teacher, student):
    campus.course(teacher, student)
    outsider = campus.person("outsider")
    assignment = assign(teacher, campus.resource(teacher), group_id=campus.group(student, outsider).pk)
    assert len(due_work(outsider)) == 1
    assert progress(teacher, assignment) == [("Student", 0, 0)]


def test_assigning_never_shares_what_the_audience_may_not_see(teacher, student):
    course = campus.course(teacher, student)
    with pytest.raises(Invalid, match="Solutions"):
        assign(teacher, campus.resource(teacher, "Solutions", visibility="private"), course_id=course.pk)
    for_course = campus.resource(teacher, "Slides", visibility="private", courses=[course])
    assign(teacher, for_course, group_id=campus.group(student).pk)
    with pytest.raises(Invalid, match="Slides"):
        assign(teacher, for_course, group_id=campus.group(student, campus.person("outsider")).pk)


def test_a_resource_shows_in_an_assignment_from_its_release_time(teacher, student):
    later = campus.resource(teacher, "Solutions", release_at=timezone.now() + timedelta(days=1))
    assignment = assign(teacher, later, course_id=campus.course(teacher, student).pk)
    assert due_work(student) == []
    assert "Solutions" not in campus.browser_of(student).get(assignment.get_absolute_url()).text
    Resource.objects.update(release_at=timezone.now())
    assert [work.resources for work in due_work(student)] == [[later]]


def test_a_past_date_is_refused_and_what_was_typed_is_kept(teacher):
    course, notes = campus.course(teacher), campus.resource(teacher)
    form = {
        "audience": f"course-{course.pk}",
        "resources": [notes.pk],
        "due_on": in_days(-1),
        "note": "My words",
    }
    page = campus.browser_of(teacher).post("/assignments/new/", form).text
    assert "today or a later date" in page
    assert "My words" in page


def test_a_withdrawn_assignment_can_be_brought_back(teacher, student):
    assignment = assign(teacher, campus.resource(teacher), course_id=campus.course(teacher, student).pk)
    change_assignment(actor=teacher, assignment_id=assignment.pk, is_withdrawn=True)
    assert due_work(student) == []
    change_assignment(actor=teacher, assignment_id=assignment.pk, is_withdrawn=False)
    assert len(due_work(student)) == 1


def test_only_those_who_have_not_finished_are_reminded_and_only_once(teacher, student):
    done, notes = campus.person("done"), campus.resource(teacher)
    assign(teacher, notes, course_id=campus.course(teacher, student, done).pk)
    complete(done, notes)
    for due_on in (in_days(7), in_days(1), in_days(1)):
        Assignment.objects.update(due_on=due_on)
        student.notifications.update(is_read=True)
        remind_students(actor=SYSTEM)
    reminders = [
        user.notifications.filter(message__startswith="Reminder").count() for user in (student, done)
    ]
    assert reminders == [1, 0]
