from dataclasses import replace
from datetime import datetime, time, timedelta

import pytest
from django.utils import timezone

from accounts.actors import SYSTEM
from resources.models import Action, Event, KeptStatistics, Rating, Resource
from resources.selectors.counting import Period
from resources.selectors.statistics import (
    KEPT_FOR,
    LARGE_FROM,
    course_statistics,
    own_statistics,
    resource_statistics,
)
from resources.services.statistics import count_large_statistics
from tests import campus


def did(user, resource, when, action=Action.VIEW):
    Event.objects.create(user=user, resource=resource, action=action, time=when)


def test_a_day_ends_at_local_midnight(teacher, student, settings):
    settings.TIME_ZONE = "Asia/Kolkata"
    made, midnight = (
        campus.resource(teacher),
        timezone.make_aware(datetime.combine(timezone.localdate(), time.min)),
    )
    for back in range(32):
        did(student, made, midnight - timedelta(days=back))
    did(student, made, midnight - timedelta(seconds=1))
    did(student, made, midnight, Action.COMPLETE)
    did(student, made, midnight, Action.PLAN)
    figures = resource_statistics(teacher, made.pk, Period.DAYS)
    assert [step.views for step in figures.over_time] == [1] * 28 + [2, 1]
    assert (figures.total.views, figures.over_time[-1].completions) == (31, 1)


@pytest.mark.parametrize(("days_ago", "step"), [(400, "month"), (4000, "year")])
def test_all_time_reaches_the_first_event_and_counts_untimed_ones(teacher, student, days_ago, step):
    made = campus.resource(teacher)
    did(student, made, timezone.now() - timedelta(days=days_ago))
    did(student, made, None)
    figures = own_statistics(teacher, Period.ALL)
    assert (figures.step, figures.total.views, figures.by_resource[0].views) == (step, 2, 2)
    assert figures.over_time[0].views == sum(each.views for each in figures.over_time) == 1


def test_discounted_accounts_are_left_out(teacher, student):
    made, fake = campus.resource(teacher), campus.person("fake", is_discounted=True)
    for user, stars in ((student, 4), (fake, 1)):
        did(user, made, timezone.now())
        Rating.objects.create(user=user, resource=made, stars=stars, time=timezone.now())
    total = resource_statistics(teacher, made.pk, Period.WEEKS).total
    assert (total.views, total.ratings, total.mean_rating) == (1, 1, 4)


@pytest.mark.parametrize(("size", "views"), [(4, 0), (5, 7)])
def test_a_course_has_statistics_unless_its_students_are_few(teacher, student, size, views):
    students = [campus.person(f"s{number}") for number in range(size)]
    course = campus.course(teacher, *students)
    made = campus.resource(teacher, courses=[course])
    for user in (*students, student, teacher):
        did(user, made, timezone.now())
    figures = course_statistics(teacher, course.pk, Period.DAYS)
    assert (figures.total.views, figures.is_withheld) == (views, not views)


def test_enrolling_a_student_shows_nothing_of_what_they_did(teacher, student, admin):
    course, made = campus.course(teacher, *(campus.person(f"s{n}") for n in range(5))), campus.resource(admin)
    course.sections.create(title="Week 1").placements.create(resource=made)
    for action in (Action.VIEW, Action.COMPLETE):
        did(student, made, timezone.now(), action)
    before = course_statistics(teacher, course.pk, Period.ALL)
    course.enrolments.create(user=student)
    assert course_statistics(teacher, course.pk, Period.ALL) == before


def test_the_export_holds_the_totals_and_a_title_stays_text(teacher, student):
    made, browser = campus.resource(teacher, "=1+1"), campus.browser_of(teacher)
    did(student, made, timezone.now())
    assert browser.get("/teach/statistics/?csv=resources").text.splitlines()[1] == f"{made.pk},'=1+1,1,0,0,"
    assert (
        browser.get("/teach/statistics/?csv=time").text.splitlines()[-1] == f"{timezone.localdate()},1,0,0,"
    )


@pytest.fixture
def large(teacher):
    """A course whose resource has so many learners that its statistics are counted ahead."""
    students = [campus.person(f"s{number}") for number in range(5)]
    course = campus.course(teacher, *students)
    made = campus.resource(teacher, visibility="private")
    course.sections.create(title="Week 1").placements.create(resource=made)
    Resource.objects.update(learner_count=LARGE_FROM)
    for days, user in enumerate([*students, campus.person("outsider")]):
        did(user, made, timezone.now() - timedelta(days=20 * days), [Action.VIEW, Action.COMPLETE][days % 2])
        Rating.objects.create(user=user, resource=made, stars=3.5, time=timezone.now() if days else None)
    return course, made, students[0]


@pytest.mark.parametrize("period", Period)
def test_statistics_that_were_counted_ahead_are_the_same_and_say_when(teacher, large, period):
    def both():
        return [course_statistics(teacher, large[0].pk, period), own_statistics(teacher, period)]

    counted = both()
    count_large_statistics(actor=SYSTEM)
    assert all(figures.counted_at for figures in both())
    assert [replace(figures, counted_at=None) for figures in both()] == counted


def test_large_statistics_are_counted_afresh_when_no_worker_has_done_so_lately(teacher, large):
    _, made, student = large
    count_large_statistics(actor=SYSTEM)
    did(student, made, timezone.now())
    answer = campus.api_of(teacher).get("/api/v1/me/statistics/?period=all").json()
    assert (answer["total"]["views"], bool(answer["counted_at"])) == (3, True)
    KeptStatistics.objects.update(counted_at=timezone.now() - KEPT_FOR)
    assert own_statistics(teacher, Period.ALL).total.views == 4


def test_what_was_counted_ahead_tells_a_teacher_nothing_of_a_resource_they_cannot_open(large):
    colleague = campus.person("colleague", role="teacher")
    large[0].enrolments.create(user=colleague, is_teacher=True)
    count_large_statistics(actor=SYSTEM)
    figures = course_statistics(colleague, large[0].pk, Period.ALL)
    assert (figures.by_resource, sum(step.views for step in figures.over_time)) == ([], 0)


def test_statistics_that_are_no_longer_large_are_no_longer_kept(teacher, large):
    count_large_statistics(actor=SYSTEM)
    Resource.objects.update(learner_count=LARGE_FROM - 1)
    count_large_statistics(actor=SYSTEM)
    assert own_statistics(teacher, Period.DAYS).counted_at is None
