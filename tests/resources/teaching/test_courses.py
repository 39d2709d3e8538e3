from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import User
from accounts.services.courses import create_course, enrol, unenrol
from portal.core import counters
from portal.core.errors import Invalid, NotFound
from portal.core.undo import undo
from resources.models import Resource
from resources.selectors.outline import outline_of
from resources.services import sections
from resources.services.activity import mark_resource
from resources.services.terms import copy_course, delete_course
from tests import campus


@pytest.fixture
def course(teacher, student):
    return campus.course(teacher, student, term="Spring")


def filled(teacher, course, title, *resources):
    section = sections.section_titled(actor=teacher, course_id=course.pk, title=title)
    sections.place_resources(
        actor=teacher, section_id=section.pk, resource_ids=[each.pk for each in resources]
    )
    return section


def seen(user, course):
    return [
        (part.section and part.section.title, [item.resource and item.resource.title for item in part.items])
        for part in outline_of(user, course).parts
    ]


def test_a_code_is_used_once_a_term(teacher, course):
    with pytest.raises(Invalid, match="already a course"):
        create_course(actor=teacher, code=" FIN201 ", name="Again", term="Spring")


def test_a_student_sees_only_what_is_open_to_them_with_their_progress(teacher, student, course):
    notes, cases = (campus.resource(teacher, title) for title in ("Notes", "Cases"))
    filled(teacher, course, "Week 1", notes, campus.resource(teacher, "Draft", visibility="private"), cases)
    filled(teacher, course, "Exam", campus.resource(teacher, "Key", release_at=timezone.now() + timedelta(1)))
    campus.resource(teacher, "Extra", visibility="private", courses=[course])
    mark_resource(actor=student, resource_id=notes.pk, mark="completed", on=True)

    assert seen(student, course) == [("Week 1", ["Notes", "Cases"]), (None, ["Extra"])]
    assert outline_of(student, course).up_next == cases
    assert "1 of 3 completed" in campus.browser_of(student).get(f"/courses/{course.pk}/").text


def test_a_teacher_is_told_what_the_class_cannot_see_and_shares_it(teacher, student, course):
    draft, browser = campus.resource(teacher, "Draft", visibility="private"), campus.browser_of(teacher)
    filled(teacher, course, "Week 1", draft)
    assert "Not shared with the class" in browser.get(f"/courses/{course.pk}/").text
    assert (
        "Not shared"
        not in browser.post(f"/courses/{course.pk}/share/", {"resource": draft.pk}, follow=True).text
    )
    assert seen(student, course) == [("Week 1", ["Draft"])]


def test_a_co_teacher_learns_no_title_that_is_not_shared_with_them(teacher, course):
    colleague = campus.person("colleague", role="teacher")
    enrol(actor=teacher, course_id=course.pk, usernames=["colleague"], as_teachers=True)
    section = filled(teacher, course, "Week 1", campus.resource(teacher, "Zugzwang", visibility="private"))
    assert seen(colleague, course) == [("Week 1", [None])]
    assert "Zugzwang" not in campus.browser_of(colleague).get(f"/courses/sections/{section.pk}/").text


def test_sections_and_resources_are_reordered(teacher, course):
    a, b, c, d = (campus.resource(teacher, title) for title in "abcd")
    first, second = filled(teacher, course, "One", a, b, c), filled(teacher, course, "Two", d)
    assert filled(teacher, course, " one ", a) == first
    sections.move_placements(actor=teacher, section_id=first.pk, resource_ids=[c.pk], position=0)
    sections.move_placements(actor=teacher, section_id=first.pk, resource_ids=[a.pk], section=second.pk)
    sections.change_section(actor=teacher, section_id=second.pk, title="Start", position=0)
    assert seen(teacher, course) == [("Start", ["d", "a"]), ("One", ["c", "b"])]


def test_removals_are_undone_in_place_and_only_by_whoever_made_them(teacher, admin, course):
    a, b, c = (campus.resource(teacher, title) for title in "abc")
    first, _ = filled(teacher, course, "One", a, b, c), filled(teacher, course, "Two")
    before = seen(teacher, course)
    tokens = [
        sections.remove_placements(actor=teacher, section_id=first.pk, resource_ids=[b.pk]),
        sections.remove_section(actor=teacher, section_id=first.pk),
    ]
    assert seen(teacher, course) == [("Two", [])]
    with pytest.raises(NotFound):
        undo(actor=admin, token=tokens[1])
    for token in tokens[::-1] * 2:
        undo(actor=teacher, token=token)
    assert seen(teacher, course) == before


def test_pasted_usernames_are_enrolled_and_the_unknown_stay_in_the_box(teacher, course):
    campus.person("00123"), campus.person("Élodie")
    page = campus.browser_of(teacher).post(
        f"/courses/{course.pk}/people/", {"usernames": "00123，STUDENT\r\nÉlodie nobody"}
    )
    assert "Added: 2. Already in the course: 1." in page.text
    assert page.context["form"]["usernames"].value() == "nobody"


def test_someone_who_chose_a_username_on_the_class_list_waits_for_the_teacher_s_word(teacher, course):
    campus.person("00123"), campus.person("00124", is_self_registered=True)
    browser, address = campus.browser_of(teacher), f"/courses/{course.pk}/people/"

    def enrolled():
        return set(course.enrolments.filter(user__username__startswith="00").values_list("user__username"))

    page = browser.post(address, {"usernames": "00123 00124"})
    assert enrolled() == {("00123",)}
    assert '<input type="hidden" name="usernames" value="00124">' in page.text
    browser.post(address, {"usernames": "00124", "even_unchecked": "on"})
    assert enrolled() == {("00123",), ("00124",)}
    assert enrol(actor=teacher, course_id=course.pk, usernames=["00124"]).unchecked == []


def test_a_removed_student_loses_the_course_s_resources_until_that_is_undone(teacher, student, course):
    campus.resource(teacher, visibility="private", courses=[course])
    counter = counters.read(counters.VISIBILITY)
    token = unenrol(actor=teacher, course_id=course.pk, user_ids=[student.pk])
    assert not Resource.objects.visible_to(student).exists()
    assert counters.read(counters.VISIBILITY) > counter
    undo(actor=teacher, token=token)
    assert Resource.objects.visible_to(student).exists()


def test_a_course_keeps_a_teacher_and_a_student_cannot_become_one(teacher, course):
    with pytest.raises(Invalid, match="needs a teacher"):
        unenrol(actor=teacher, course_id=course.pk, user_ids=[teacher.pk])
    with pytest.raises(Invalid, match="teacher’s role"):
        enrol(actor=teacher, course_id=course.pk, usernames=["student"], as_teachers=True)
    assert course.enrolments.get(is_teacher=True).user == teacher


def test_a_course_of_1300_takes_as_many_queries_as_a_small_one(teacher, student, course):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for browser, path in pages:
                assert browser.get(path).status_code == 200
        return len(captured)

    here = f"/courses/{course.pk}/"
    pages = [(campus.browser_of(teacher), path) for path in ("/courses/", here, f"{here}people/")]
    pages.append((campus.browser_of(student), here))
    filled(teacher, course, "Week 0", campus.resource(teacher))
    small = queries()
    crowd = User.objects.bulk_create(User(username=f"s{number}") for number in range(1300))
    assert (
        enrol(actor=teacher, course_id=course.pk, usernames=[user.username for user in crowd]).added == 1300
    )
    for week in range(1, 5):
        filled(
            teacher,
            course,
            f"Week {week}",
            campus.resource(teacher, visibility="private"),
            campus.resource(teacher),
        )
    assert queries() == small


@pytest.fixture
def solutions(teacher, course):
    """Released to the class last week, in a section with untimed notes."""
    shared = {"visibility": "private", "courses": [course]}
    timed = campus.resource(teacher, "Solutions", release_at=timezone.now() - timedelta(weeks=1), **shared)
    filled(teacher, course, "Week 1", campus.resource(teacher, "Notes", **shared), timed)
    return timed


def newcomer_to(teacher, course):
    newcomer = campus.person("newcomer")
    enrol(actor=teacher, course_id=course.pk, usernames=["newcomer"])
    return newcomer


@pytest.mark.parametrize("weeks_later", [None, 1])
def test_next_term_s_class_does_not_get_the_solutions_early(teacher, course, solutions, weeks_later):
    copy = copy_course(actor=teacher, course_id=course.pk, term="Autumn", weeks_later=weeks_later)
    assert [each.user for each in copy.course.enrolments.all()] == [teacher]
    assert seen(teacher, copy.course) == [("Week 1", ["Notes", "Solutions"])]
    assert seen(newcomer_to(teacher, copy.course), copy.course) == [("Week 1", ["Notes"])]
    assert copy.held_back == [solutions.pk]
    assert outline_of(teacher, copy.course).safe_to_share == []


def test_rescheduled_solutions_come_later_and_the_old_class_keeps_theirs(teacher, student, course, solutions):
    copy = copy_course(actor=teacher, course_id=course.pk, term="Autumn", weeks_later=26)
    newcomer, twin = newcomer_to(teacher, copy.course), Resource.objects.filter(pk__in=copy.rescheduled)
    assert twin.get().release_at == solutions.release_at + timedelta(weeks=26)
    assert seen(newcomer, copy.course) == [("Week 1", ["Notes"])]
    twin.update(release_at=timezone.now())
    assert seen(newcomer, copy.course) == seen(student, course) == [("Week 1", ["Notes", "Solutions"])]


def test_deleting_a_course_keeps_its_resources(teacher, student, course, solutions):
    delete_course(actor=teacher, course_id=course.pk)
    assert Resource.objects.visible_to(teacher).count() == 2
    assert not Resource.objects.visible_to(student).exists()
