import re
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from accounts.actors import SYSTEM
from accounts.models import User
from recommender.models import StudentLists
from recommender.services.preparing import prepare_lists
from resources.models import Rating, Resource
from resources.services.sharing import change_audience
from resources.services.trash import trash_resource
from tests import campus
from tests.recommender.school import daily, ids, later, recompute, results, share_of, shelf, studied


def test_two_pages_hold_twenty_resources_none_opened_before_completed_or_dismissed(school):
    student = school.finance.students[0]
    api = campus.api_of(student)
    completed, dismissed, *kept = ids(daily(api))
    api.patch(f"/api/v1/resources/{completed}/marks/", {"completed": True}, format="json")
    api.put(f"/api/v1/resources/{dismissed}/dismissal/", {"kind": "not_interested"})

    first, second = daily(api), daily(api, 2)

    assert len(set(ids(first + second))) == 20
    assert ids(first)[:8] == kept
    assert not {dismissed, *student.shelf.values_list("resource", flat=True)} & set(ids(first + second))
    assert all(item["title"] and item["reason"] for item in first + second)
    last = api.get("/api/v1/recommendations/daily/?page=3").json()
    assert (last["count"], last["next"], len(last["results"])) == (29, None, 9)
    assert api.get("/api/v1/recommendations/daily/?page=0").status_code == 400


def test_each_cohort_gets_mostly_its_own_subject_and_a_teacher_none_of_their_own(school):
    for cohort in (school.finance, school.databases):
        listed = daily(campus.api_of(cohort.students[0]))
        assert share_of(listed, cohort) >= 0.7
        assert "which you finished" in listed[0]["reason"]
    other = campus.resource(campus.person("colleague", role="teacher"), "Finance: a guest lecture")
    campus.resource(school.teacher, "Finance: one more of my own")
    assert ids(daily(campus.api_of(school.teacher))) == [other.pk]


def test_the_list_keeps_its_order_all_day_and_ticks_off_what_was_opened(school):
    student = school.finance.students[0]
    api, browser = campus.api_of(student), campus.browser_of(student)
    morning = ids(daily(api))
    browser.get(f"/resources/{morning[3]}/")
    browser.get(school.databases.lessons[-1].get_absolute_url())
    recompute()

    evening = daily(api)

    assert ids(evening) == morning
    assert [item["id"] for item in evening if item["opened"]] == [morning[3]]
    assert "<b>1</b> of 10 opened" in browser.get("/").text
    with later(days=1):
        assert morning[3] not in ids(daily(api) + daily(api, 2))


def test_what_was_shown_and_ignored_fades_by_tomorrow(school):
    prepare_lists(actor=SYSTEM, first_id=0, last_id=2**31)
    looked, away = school.finance.students[0], school.databases.students[0]
    today = ids(daily(campus.api_of(looked)))
    prepared = [pk for pk, _ in away.lists.shelves["today"]["picks"][:10]]
    with later(days=1):
        assert len(set(ids(daily(campus.api_of(looked)))) - set(today)) >= 3
        assert ids(daily(campus.api_of(away))) == prepared


def test_up_next_and_more_follow_what_was_done_a_moment_ago(school):
    student, lesson = school.finance.students[0], school.databases.lessons[3]
    api = campus.api_of(student)
    daily(api)
    assert lesson.title not in str([item["reason"] for item in daily(api, 2) + shelf(api, "up-next")])

    api.post(f"/api/v1/resources/{lesson.pk}/views/")

    assert any(f"“{lesson.title}”, which you opened" in item["reason"] for item in daily(api, 2))
    assert any(f"Follows “{lesson.title}”" in item["reason"] for item in shelf(api, "up-next"))
    assert ids(shelf(api, "continue")) == [lesson.pk]


@pytest.mark.parametrize("is_trained", [True, False])
def test_a_new_student_enrolled_in_databases_gets_its_material_with_todays_upload(untrained, is_trained):
    if is_trained:
        recompute()
    newcomer = campus.person("newcomer")
    course = campus.course(untrained.teacher, newcomer, code="DB101", name="Databases")
    for lesson in untrained.databases.lessons[-6:]:
        lesson.shares.create(course=course)
    upload = campus.resource(
        untrained.teacher, "Databases: this week", visibility="private", courses=[course]
    )

    listed = daily(campus.api_of(newcomer))

    assert campus.ids(upload, *untrained.databases.lessons[-6:]) <= set(ids(listed))
    assert all("From your course Databases" in item["reason"] for item in listed[:5])


def test_a_new_upload_reaches_a_prepared_list_and_the_page_of_one_already_shown(school):
    prepare_lists(actor=SYSTEM, first_id=0, last_id=2**31)
    early, late = school.finance.students[:2]
    shown = ids(daily(campus.api_of(early)))
    upload = campus.resource(school.teacher, "Finance: annuities", subject=school.finance.subject)

    assert upload.pk in ids(daily(campus.api_of(late)))
    assert ids(daily(campus.api_of(early))) == shown
    assert ids(shelf(campus.api_of(early), "new")) == [upload.pk]
    assert shelf(campus.api_of(school.databases.students[0]), "new") == []


def test_what_is_trashed_or_restricted_leaves_shelves_and_reasons_at_the_next_request(school):
    student, lessons = school.finance.students[0], school.finance.lessons
    api, browser = campus.api_of(student), campus.browser_of(student)
    listed, source = Resource.objects.get(pk=daily(api)[0]["id"]), lessons[4]
    pages = ["/", "/for-you/more/2/", "/for-you/up-next/", "/for-you/alike/", lessons[0].get_absolute_url()]
    assert all(hidden.title in browser.get("/").text for hidden in (listed, source))

    trash_resource(actor=school.teacher, resource_id=listed.pk)
    change_audience(actor=school.teacher, resource_id=source.pk, visibility="private")

    everything = "".join(browser.get(page).text for page in pages) + str(daily(api))
    assert listed.title not in everything
    assert source.title not in everything
    assert len(daily(api)) == 10


def test_solutions_are_recommended_from_their_release_and_not_before(school):
    api, release = campus.api_of(school.finance.students[0]), timezone.now() + timedelta(days=1)
    about = {"subject": school.finance.subject, "release_at": release}
    solutions = campus.resource(school.teacher, "Finance: solutions", **about)
    assert solutions.pk not in ids(daily(api) + daily(api, 2) + daily(api, 3) + shelf(api, "new"))
    with later(days=1, minutes=1):
        assert ids(shelf(api, "new")) == [solutions.pk]
        assert solutions.pk in ids(daily(api))


def test_someone_who_may_see_nothing_gets_nothing(untrained):
    Resource.objects.update(visibility="private")
    recompute()
    student = untrained.finance.students[0]
    assert daily(campus.api_of(student)) == []
    assert "Finance:" not in campus.browser_of(student).get("/").text


def test_an_empty_portal_says_what_to_do_and_fills_as_resources_come(student, teacher):
    assert "Nothing has been shared with you yet" in campus.browser_of(student).get("/").text
    recompute()
    assert "Add resources" in campus.browser_of(teacher).get("/").text
    first = campus.resource(teacher, "Bond pricing")
    assert ids(daily(campus.api_of(student))) == [first.pk]
    second = campus.resource(teacher, "Bond yields")
    assert ids(daily(campus.api_of(student))) == [first.pk, second.pk]
    assert ids(results(campus.api_of(student), f"resources/{first.pk}/similar")) == [second.pk]


@pytest.mark.parametrize("case", ["one user", "no ratings", "equal ratings"])
def test_thin_data_gives_a_full_page_and_no_nan(untrained, admin, case):
    student = untrained.finance.students[0]
    if case == "one user":
        User.objects.exclude(pk__in=[student.pk, admin.pk]).delete()
    elif case == "no ratings":
        Rating.objects.all().delete()
    else:
        Rating.objects.update(stars=3)
    recompute()
    pages = [
        campus.browser_of(student).get("/"),
        campus.browser_of(admin).get("/manage/recommendations/clusters/"),
    ]
    assert len(daily(campus.api_of(student))) == 10
    assert not any(re.search(r"\bnan\b", page.text, re.IGNORECASE) for page in pages)


def test_the_list_from_before_the_first_run_gives_way_to_it(untrained):
    api = campus.api_of(untrained.finance.students[0])
    assert {item["reason"] for item in daily(api)} == {"Popular with other students"}
    recompute()
    assert share_of(daily(api), untrained.finance) >= 0.7


def test_a_page_seen_again_writes_nothing_and_asks_the_same_few_queries_of_anyone(school):
    light, heavy = school.finance.students[:2]
    studied(heavy, school.databases.lessons, days_ago=2, completed=False)
    counts, queries = set(), []

    def noted(execute, sql, *rest):
        """Django's own log lacks the text of a statement that PostgreSQL has prepared."""
        queries.append(sql)
        return execute(sql, *rest)

    for student in (light, heavy):
        browser = campus.browser_of(student)
        browser.get("/")
        queries.clear()
        with connection.execute_wrapper(noted):
            browser.get("/")
        assert all(sql.startswith("SELECT") for sql in queries)
        counts.add(len(queries))
    assert len(counts) == 1
    assert counts.pop() <= 20
    assert StudentLists.objects.exclude(shown_on=None).count() == 2


def test_activity_that_ended_long_ago_is_not_called_recent(school, student):
    assert "lately" in str(daily(campus.api_of(student)))
    with later(days=45):
        assert "lately" not in str(daily(campus.api_of(student)))


def test_what_was_completed_takes_no_place_in_the_list_once_its_events_have_expired(school, student):
    for n in range(30):
        campus.resource(school.teacher, f"Poem {n}")
    studied(student, school.finance.lessons + school.databases.lessons, days_ago=400)
    student.events.all().delete()
    assert len(daily(campus.api_of(student))) == 10
