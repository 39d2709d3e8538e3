import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from rest_framework.serializers import Serializer

from recommender.engine import data as engine
from resources.models import Action, Event, Resource, ShelfEntry, Subject
from resources.selectors.browsing import ORDERS, Sort, in_order
from resources.selectors.cards import cards
from resources.services.activity import rate_resource
from resources.services.totals import refresh_totals
from resources.web.api.serializers import ResourceCardSerializer, SubjectSerializer
from tests import campus
from tests.campus import api_of, browser_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def resource(teacher):
    return campus.resource(teacher)


def actions():
    return [Action(action).name for action in Event.objects.order_by("pk").values_list("action", flat=True)]


def shelved(client, name):
    return [resource.title for resource in client.get(f"/shelf/{name}/").context["page"]]


def test_actions_are_numbered_as_the_engine_reads_them():
    assert {action.name: action.value for action in Action} == {
        action.name: action.value for action in engine.Action
    }


def test_each_action_is_recorded_once_and_fills_its_shelf(resource, student):
    client = browser_of(student)
    for _ in range(2):
        client.get(resource.get_absolute_url())
        client.post(f"/resources/{resource.pk}/mark/", {"set": "favourite"})
        client.post(f"/resources/{resource.pk}/mark/", {"set": "planned"})
    assert (
        shelved(client, "plan")
        == shelved(client, "favourites")
        == shelved(client, "history")
        == ["Bond pricing"]
    )

    client.post(f"/resources/{resource.pk}/mark/", {"set": "completed"})
    assert (shelved(client, "plan"), shelved(client, "completed")) == ([], ["Bond pricing"])
    assert actions() == ["VIEW", "FAVOURITE", "PLAN", "COMPLETE"]
    assert Resource.objects.get().learner_count == 1


def test_a_mark_taken_back_leaves_no_trace(resource, student):
    for on in (True, False, False):
        answer = api_of(student).patch(
            f"/api/v1/resources/{resource.pk}/marks/", {"favourite": on}, format="json"
        )
        assert answer.status_code == 200
    assert (actions(), ShelfEntry.objects.count(), Resource.objects.get().learner_count) == ([], 0, 0)


def test_taking_back_a_mark_or_a_rating_keeps_the_other_marks_when_their_events_have_expired(
    resource, student
):
    api, path = api_of(student), f"/api/v1/resources/{resource.pk}/"
    api.patch(f"{path}marks/", {"favourite": True, "completed": True}, format="json")
    api.put(f"{path}rating/", {"stars": 4})
    Event.objects.all().delete()
    api.delete(f"{path}rating/")
    api.patch(f"{path}marks/", {"favourite": False}, format="json")
    assert api.get(path).json()["marks"] == {"favourite": False, "planned": False, "completed": True}


def test_the_owners_own_views_do_not_count(resource, teacher):
    browser_of(teacher).get(resource.get_absolute_url())
    assert actions() == []


def test_a_later_rating_replaces_the_earlier_and_keeps_its_review(resource, student):
    client, path = browser_of(student), f"/resources/{resource.pk}/rate/"
    rate_resource(actor=campus.person("other"), resource_id=resource.pk, stars=5)
    client.post(path, {"stars": 2, "comment": "Clear examples."})
    client.post(path, {"stars": 4})
    resource.refresh_from_db()
    assert (resource.rating_count, resource.rating_mean) == (2, 4.5)
    assert "Clear examples." in client.get(resource.get_absolute_url()).text

    client.post(path, {"stars": 0})
    resource.refresh_from_db()
    assert (resource.rating_count, resource.rating_mean) == (1, 5)


@pytest.mark.parametrize("stars", [6, -1, "many", 2.5])
def test_a_rating_is_one_to_five_whole_stars(resource, student, stars):
    assert (
        api_of(student).put(f"/api/v1/resources/{resource.pk}/rating/", {"stars": stars}).status_code == 400
    )
    assert browser_of(student).post(f"/resources/{resource.pk}/rate/", {"stars": stars}).status_code == 400


def test_a_discounted_account_counts_in_no_total_and_shows_no_review(resource, student):
    fake = campus.person("fake", is_discounted=True)
    rate_resource(actor=student, resource_id=resource.pk, stars=2)
    rate_resource(actor=fake, resource_id=resource.pk, stars=5, comment="Best ever")
    refresh_totals(Resource.objects.values_list("pk", flat=True))
    resource.refresh_from_db()
    assert (resource.learner_count, resource.rating_count, resource.rating_mean) == (1, 1, 2)
    assert "Best ever" not in browser_of(student).get(resource.get_absolute_url()).text


def test_one_five_star_rating_does_not_outrank_many_good_ones(teacher, student):
    campus.resource(teacher, "Hidden", visibility="private")
    proven, lucky, _ = (campus.resource(teacher, title) for title in ("Proven", "Lucky", "Unrated"))
    rate_resource(actor=student, resource_id=lucky.pk, stars=5)
    for number in range(6):
        rate_resource(actor=campus.person(f"s{number}"), resource_id=proven.pk, stars=4 + number % 2)
    listed = api_of(student).get("/api/v1/resources/?sort=rating").json()["results"]
    assert [row["title"] for row in listed] == ["Proven", "Lucky", "Unrated"]


def test_too_many_actions_in_a_minute_are_refused(resource, student, monkeypatch):
    monkeypatch.setattr("resources.services.activity.ACTIONS_A_MINUTE", 2)
    api = api_of(student)
    # Six, so that one window holds three even if the minute turns meanwhile.
    answers = [
        api.put(f"/api/v1/resources/{resource.pk}/rating/", {"stars": 3}).status_code for _ in range(6)
    ]
    assert (answers[0], 429 in answers) == (200, True)


def test_the_library_filters_by_a_whole_branch_of_subjects_type_and_teacher(teacher, student):
    finance = Subject.objects.create(name="Finance")
    bonds = Subject.objects.create(name="Bonds", parent=finance)
    yields = campus.resource(teacher, "Yields", subject=bonds, type="exercise")
    campus.resource(teacher, "Overview", subject=finance)
    campus.resource(campus.person("other", role="teacher"), "Elsewhere")

    def found(query):
        return [
            resource.title for resource in browser_of(student).get(f"/resources/?{query}").context["page"]
        ]

    assert found(f"subject={finance.pk}") == found(f"teacher={teacher.pk}") == ["Overview", "Yields"]
    assert found(f"subject={bonds.pk}") == found("type=exercise") == ["Yields"]
    api_of(teacher).patch(f"/api/v1/resources/{yields.pk}/", {"type": "tool"})
    assert (found("type=exercise"), found("type=tool")) == ([], ["Yields"])
    assert found(f"subject=x&type=%22&page=-9&teacher={10**30}&sort=title") == [
        "Elsewhere",
        "Overview",
        "Yields",
    ]


@pytest.mark.parametrize("path", ["/resources/", "/shelf/history/", "/api/v1/resources/"])
def test_a_longer_list_takes_no_more_queries(teacher, student, path):
    client, counts = browser_of(student), []
    for _ in range(2):
        for _ in range(3):
            made = campus.resource(teacher, subject=Subject.objects.create(name="S"), file=campus.upload())
            rate_resource(actor=student, resource_id=made.pk, stars=3)
        client.get(path)
        with CaptureQueriesContext(connection) as queries:
            client.get(path)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_quick_way_to_list_resources_gives_what_the_general_one_does(student, teacher):
    subject = Subject.objects.create(name="Bonds", parent=Subject.objects.create(name="Finance"))
    made = [campus.resource(teacher, subject=subject, tags=["a", "b"]), campus.resource(teacher)]
    rate_resource(actor=student, resource_id=made[0].pk, stars=4)
    for resource in cards(student, [each.pk for each in made]):
        quick = ResourceCardSerializer(resource)
        assert quick.data == Serializer.to_representation(quick, resource)
    quick = SubjectSerializer(subject)
    assert quick.data == Serializer.to_representation(quick, subject)


@pytest.mark.parametrize("sort", [Sort.POPULAR, Sort.RATING, Sort.TITLE])
def test_a_selection_of_any_size_is_ordered_as_the_database_orders_it(db, sort):
    random = np.random.default_rng(0)
    Resource.objects.bulk_create(
        Resource(title=f"{title:02}", learner_count=learners, rating_rank=rank)
        for title, learners, rank in random.integers(50, size=(600, 3)).tolist()
    )
    ordered = list(Resource.objects.order_by(*ORDERS[sort]).values_list("pk", flat=True))
    for chosen in (ordered, ordered[::3], ordered[-200:], ordered[::100], []):
        for count in (1, 24, 700):
            assert in_order(np.array(sorted(chosen), np.int64), sort, slice(1, count)) == chosen[1:count]
