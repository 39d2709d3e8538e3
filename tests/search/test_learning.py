"""Synonyms, insights and the lift from what people open."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from resources.models import Resource, Subject
from resources.signals import activity_expired
from search.engine.synonyms import sides, starter_rules
from search.models import Choice, SearchTally, SynonymRule
from tests import campus
from tests.search.indexing import catch_up


def test_every_starter_rule_is_one_that_an_admin_could_save():
    rules = starter_rules()
    assert len(set(rules)) == len(rules) > 200
    assert all(len({*asked, *sought}) > 1 for asked, sought in map(sides, rules))


def test_an_admins_synonyms_apply_to_the_next_search_and_can_be_taken_back(find, admin, student, teacher):
    campus.resource(teacher, "Sofa design")
    campus.resource(teacher, "Couch repair")
    browser = campus.browser_of(admin)
    browser.post("/manage/search/synonyms/", {"text": "couch => sofa"})
    assert (find(student, "couch"), find(student, "sofa")) == (
        ["Couch repair", "Sofa design"],
        ["Sofa design"],
    )
    assert find(student, '"couch"') == ["Couch repair"]
    rule = SynonymRule.objects.first()
    browser.post(f"/manage/search/synonyms/{rule.pk}/", {"text": "couch，sofa"})
    assert find(student, "sofa") == ["Sofa design", "Couch repair"]
    assert "Undo" in browser.post(f"/manage/search/synonyms/{rule.pk}/delete/", follow=True).text
    assert find(student, "couch") == ["Couch repair"]


@pytest.mark.parametrize("text", ["sofa", "sofa, Sofas", "sofa =>", "?, !", "lift, elevator"])
def test_useless_or_repeated_synonyms_are_refused(admin, text):
    SynonymRule.objects.create(text="lift, elevator")
    refusal = campus.api_of(admin).post("/api/v1/search/synonyms/", {"text": text}, format="json")
    assert (refusal.status_code, list(refusal.json()["fields"])) == (400, ["text"])


def test_a_subjects_two_names_find_each_other(find, student, teacher):
    Subject.objects.create(name="Palaeography", name_zh="古文字学")
    campus.resource(teacher, "古文字学讲义")
    assert find(student, "palaeography") == ["古文字学讲义"]


def test_only_distinct_sound_accounts_lift_a_result(find, student, teacher):
    chosen, *_ = [
        campus.resource(teacher, "Optics " + "notes " * 2),
        campus.resource(teacher, "Optics notes"),
    ]

    def choose(user):
        reply = campus.browser_of(user).post("/search/chosen/", {"q": "OPTICS", "resource": chosen.pk})
        assert reply.status_code == 204

    for number in range(10):
        choose(student)
        choose(teacher)
        choose(campus.person(f"fake{number}", is_discounted=True))
    assert find(student, "optics")[0] == "Optics notes"
    for number in range(9):
        choose(campus.person(f"real{number}"))
    assert find(student, "optics")[0] == chosen.title


def test_admins_see_frequent_and_fruitless_searches_until_they_expire(ask, admin, student, teacher):
    resource = campus.resource(teacher, "Optics")
    catch_up()
    for text in ("optics", " Optics", "alchemy"):
        ask(student, text)
    ask(student, "optics", page=1)
    ask(student, "optics", type="paper")
    assert ask(admin, path="insights/") == {
        "searches": 3,
        "misses": 1,
        "frequent": [{"text": "optics", "count": 2}, {"text": "alchemy", "count": 1}],
        "fruitless": [{"text": "alchemy", "count": 1}],
    }
    assert "alchemy" in campus.browser_of(admin).get("/manage/search/").text
    Choice.objects.create(query="", resource=resource, user=student)
    activity_expired.send(Resource, before=timezone.now() + timedelta(days=1))
    assert SearchTally.objects.count() == Choice.objects.count() == 0


@pytest.mark.django_db(transaction=True)
def test_a_search_is_answered_while_another_writer_holds_the_tallies(ask, student, teacher):
    campus.resource(teacher, "Optics")
    catch_up()
    ask(student, "warm-up")
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as importer:
            importer.execute("BEGIN IMMEDIATE")
            assert ask(student, "optics")["count"] == 1
    ask(student, "optics")
    assert SearchTally.objects.get(text="optics").searches == 1
