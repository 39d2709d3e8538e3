from datetime import datetime, time, timedelta

import pytest
from django.utils import timezone

from resources.models import Action, Event, Rating
from resources.selectors.statistics import Period, course_statistics, own_statistics, resource_statistics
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


@pytest.mark.parametrize(("size", "views"), [(4, 0), (5, 5)])
def test_a_course_counts_its_own_students_unless_they_are_few(teacher, student, size, views):
    students = [campus.person(f"s{number}") for number in range(size)]
    course = campus.course(teacher, *students)
    made = campus.resource(teacher, courses=[course])
    for user in (*students, student, teacher):
        did(user, made, timezone.now())
    figures = course_statistics(teacher, course.pk, Period.DAYS)
    assert (figures.total.views, figures.is_withheld) == (views, not views)


def test_the_export_holds_the_totals_and_a_title_stays_text(teacher, student):
    made, browser = campus.resource(teacher, "=1+1"), campus.browser_of(teacher)
    did(student, made, timezone.now())
    assert browser.get("/teach/statistics/?csv=resources").text.splitlines()[1] == f"{made.pk},'=1+1,1,0,0,"
    assert (
        browser.get("/teach/statistics/?csv=time").text.splitlines()[-1] == f"{timezone.localdate()},1,0,0,"
    )
