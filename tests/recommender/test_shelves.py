import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.actors import SYSTEM
from accounts.models import Trust, User
from recommender.models import Impression, ShelfDay, StudentLists
from recommender.selectors.columns import numbers
from recommender.selectors.reasons import Why, Wording
from recommender.selectors.situations import situations_of
from recommender.selectors.students import current_students
from recommender.services import impressions
from recommender.services.preparing import prepare_lists
from recommender.services.related import estimated_stars
from recommender.services.serving import live_models
from recommender.services.steering import reset_history
from recommender.tasks.lists import prune_impressions
from tests import campus
from tests.recommender.school import daily, ids, later, results, share_of, shelf


def trust(user, people):
    Trust.objects.bulk_create(Trust(user=user, trusted=person) for person in people)


def test_a_trusted_person_is_named_only_while_they_share_their_likes(school, student):
    friend, api = school.databases.students[0], campus.api_of(student)
    trust(student, [friend])
    User.objects.filter(pk=friend.pk).update(shares_likes=True)

    liked = shelf(api, "trusted")

    assert set(ids(liked)) == campus.ids(*school.databases.lessons[:5])
    assert {item["reason"] for item in liked} == {f"Liked by {friend.name}, whom you trust"}
    User.objects.filter(pk=friend.pk).update(shares_likes=False)
    assert shelf(api, "trusted") == []
    assert friend.name not in campus.browser_of(student).get("/").text


def test_trusting_a_few_people_who_do_not_share_changes_nothing_that_one_sees(school):
    student = school.finance.students[0]
    api = campus.api_of(student)

    def everything():
        StudentLists.objects.all().delete()
        estimate = api.get(f"/api/v1/resources/{school.databases.lessons[3].pk}/estimate/").json()
        return daily(api), daily(api, 2), shelf(api, "trusted"), shelf(api, "rated"), estimate

    before = everything()
    trust(student, school.databases.students[:4])
    assert everything() == before


def test_unnamed_likes_show_only_where_several_of_a_crowd_agree(school, student):
    trust(student, school.databases.students[:5])
    liked = shelf(campus.api_of(student), "trusted")
    assert set(ids(liked)) == campus.ids(*school.databases.lessons[2:7])
    assert {item["reason"] for item in liked} == {"Liked by several people you trust"}


def test_shelves_draw_on_a_students_like_and_are_left_out_with_nothing_to_say(school, student):
    regular = school.finance.students[2]
    alike, rated = (shelf(campus.api_of(regular), name) for name in ("alike", "rated"))
    assert share_of(alike, school.finance) == 1
    assert "with a history like yours" in alike[0]["reason"]
    assert "you would give it about" in rated[0]["reason"]
    assert "Up next" in campus.browser_of(regular).get("/").text
    assert 'class="panel stack shelf"' not in campus.browser_of(student).get("/").text


def test_up_next_says_what_was_done_with_the_earlier_resource_and_joins_only_what_students_join(
    school, student
):
    api, lesson = campus.api_of(student), school.databases.lessons[3]
    api.patch(f"/api/v1/resources/{lesson.pk}/marks/", {"planned": True}, format="json")
    up_next = shelf(api, "up-next")
    assert {item["reason"] for item in up_next} == {f"Follows “{lesson.title}”, which is in your plan"}
    assert share_of(up_next, school.databases) == 1


def test_an_estimate_needs_ratings_on_both_sides_and_gives_way_to_ones_own(school, student):
    api, lessons = campus.api_of(school.finance.students[0]), school.finance.lessons

    def stars(api, lesson):
        return api.get(f"/api/v1/resources/{lesson.pk}/estimate/").json()["stars"]

    assert 4 <= stars(api, lessons[6]) <= 5
    assert (
        "you would give it about"
        in campus.browser_of(school.finance.students[0]).get(lessons[6].get_absolute_url()).text
    )
    assert (
        stars(api, lessons[4]) is stars(api, lessons[-1]) is stars(campus.api_of(student), lessons[6]) is None
    )


def test_an_estimate_from_a_prepared_taste_is_the_models_own_and_follows_ratings_and_a_fresh_start(school):
    student, lesson = school.finance.students[0], school.finance.lessons[6]
    lesson.refresh_from_db()
    prepare_lists(actor=SYSTEM, first_id=student.pk, last_id=student.pk)
    trained = live_models()
    now = current_students(situations_of([student]), trained.numbering)
    literal = trained.stars.estimate(now, np.array([0]), numbers(trained.numbering.resources, [lesson.pk]))[0]

    with CaptureQueriesContext(connection) as queries:
        assert estimated_stars(actor=student, resource=lesson) == pytest.approx(literal, abs=1e-4)
    assert len(queries) == 4  # the live run, the uploads since, their ratings and their taste

    student.ratings.update(stars=1)
    assert estimated_stars(actor=student, resource=lesson) < literal - 0.1
    reset_history(actor=student)
    assert estimated_stars(actor=student, resource=lesson) is None


def test_similar_resources_hold_new_uploads_and_only_what_the_reader_may_see(school, student):
    lesson = school.finance.lessons[0]
    public = campus.resource(school.teacher, "Bonds for everyone", visibility="public")
    campus.resource(school.teacher, "Bonds in depth")
    campus.resource(school.teacher, "Bonds: the exam key", visibility="private")

    similar = results(campus.api_of(student), f"resources/{lesson.pk}/similar")

    assert {item["title"] for item in similar[:2]} == {"Bonds for everyone", "Bonds in depth"}
    assert "exam key" not in str(similar)
    assert "Bonds in depth" in campus.browser_of(student).get(lesson.get_absolute_url()).text
    assert "Similar resources" not in campus.browser_of(None).get(public.get_absolute_url()).text


def test_admins_see_how_often_each_shelf_is_opened_and_completed(school, admin):
    student = school.finance.students[0]
    api = campus.api_of(student)
    first, second, *_ = ids(daily(api))
    daily(api)
    for pk in (first, second):
        api.post(f"/api/v1/resources/{pk}/views/")
    with later(days=3):
        api.patch(f"/api/v1/resources/{first}/marks/", {"completed": True}, format="json")
        page = campus.browser_of(admin).get("/manage/recommendations/shelves/")

    (today,) = page.context["figures"]
    assert (today.shelf, today.shown, today.opened, today.completed) == ("today", 10, 2, 1)
    assert "20%" in page.text
    with later(days=40):
        prune_impressions.run()
    assert (Impression.objects.count(), ShelfDay.objects.count()) == (0, 1)


def test_two_requests_that_show_the_same_list_at_once_count_it_once(teacher, student, monkeypatch):
    campus.resource(teacher)
    monkeypatch.setattr(impressions, "_shown_on", lambda *_: [])  # Each looks before the other has written.
    api = campus.api_of(student)
    assert daily(api) == daily(api)
    assert ShelfDay.objects.get().shown == Impression.objects.count() == 1


def test_a_later_upload_is_said_to_come_after_in_its_teachers_materials(teacher, student):
    first, second = (campus.resource(teacher, f"Week {n}") for n in (1, 2))
    wording, why = Wording(*situations_of([student]), {first.pk: first.title}, {}), [[Why.SERIES, first.pk]]
    assert wording.reason(second, why) == f"Comes after “Week 1”, in {teacher}’s materials"
    second.owner = None
    assert wording.reason(second, why) == "Comes after “Week 1”"
