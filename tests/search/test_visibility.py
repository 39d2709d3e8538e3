from collections import Counter
from datetime import timedelta
from itertools import count

import pytest
from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from accounts.models import Enrolment
from resources.models import Resource
from resources.services.editing import update_resource
from resources.services.sharing import change_audience
from resources.services.trash import purge_resource, restore_from_trash, trash_resource
from search.selectors.results import Results, Search
from tests import campus
from tests.search.indexing import catch_up


def everything_shown(ask, user, text):
    return [ask(user, text, path) for path in ("", "suggest/", "topics/")]


@pytest.mark.parametrize(
    "typed", ["examk", "examkey2028", "examkey2027", "examkeu", "kaoshidaan", "考试答按"]
)
def test_a_private_word_gives_no_hit_suggestion_correction_or_topic(ask, student, teacher, typed):
    campus.resource(teacher, "examkey2027 考试答案", body="examkey2027", visibility="private")
    campus.resource(teacher, "Poetry")
    catch_up()
    hits, suggestions, topics = everything_shown(ask, student, typed)
    assert (hits["count"], hits["correction"], suggestions["results"], topics["results"]) == (0, None, [], [])
    hits, suggestions, _ = everything_shown(ask, teacher, typed)
    assert hits["count"] or hits["correction"] or typed == "examkey2028"


def test_a_private_resource_changes_nothing_for_anyone_else(ask, student, teacher):
    campus.resource(teacher, "Bond pricing", tags=["bonds"], level="advanced")
    campus.resource(teacher, "Option pricing and risk")
    texts = ["", "pricing", "bond", "bond yield", "pricing risk of bond yield curves", "yeild", "pri"]
    catch_up()
    before = [everything_shown(ask, student, text) for text in texts]
    for number in range(5):
        campus.resource(
            teacher, f"Bond yield prices {number}", tags=["yield"], type="paper", visibility="private"
        )
    catch_up()
    assert [everything_shown(ask, student, text) for text in texts] == before


def test_someone_who_may_see_nothing_gets_nothing(client, teacher):
    campus.resource(teacher, "Bond pricing")
    catch_up()
    for text in ("", "*", "bond", "-stock"):
        assert client.get("/search/", {"q": text}).context["count"] == 0
        assert b"pricing" not in client.get("/search/suggest/", {"q": text}).content


def test_solutions_are_found_by_the_owner_and_from_their_release_by_the_class(
    ask, student, teacher, monkeypatch
):
    release = timezone.now() + timedelta(days=1)
    course = campus.course(teacher, student)
    campus.resource(teacher, "Solutions", visibility="private", courses=[course], release_at=release)
    catch_up()
    assert [ask(user, "solutions")["count"] for user in (teacher, student)] == [1, 0]
    monkeypatch.setattr(timezone, "now", lambda: release)
    assert [ask(user, "solutions")["count"] for user in (teacher, student, campus.person("other"))] == [
        1,
        1,
        0,
    ]


@pytest.mark.parametrize(
    "hide", [trash_resource, lambda **which: change_audience(**which, visibility="private")]
)
def test_a_hidden_resource_is_gone_at_the_next_request_while_the_index_lags(ask, student, teacher, hide):
    resource = campus.resource(teacher, "Bond pricing")
    catch_up()
    assert all(answer["count"] for answer in everything_shown(ask, student, "bond"))
    hide(actor=teacher, resource_id=resource.pk)
    assert not any(answer["count"] for answer in everything_shown(ask, student, "bond"))
    assert not any(ask(student, "bond")["facets"].values())
    assert ask(student, "pricng")["correction"] is None


def test_what_was_taken_out_of_a_draft_is_not_found_once_it_is_published(ask, student, teacher):
    draft = campus.resource(teacher, "Exam", description="The answer is zugzwang", visibility="private")
    catch_up()
    update_resource(actor=teacher, resource_id=draft.pk, changes={"description": "Good luck"})
    change_audience(actor=teacher, resource_id=draft.pk, visibility="campus")
    assert ask(student, "zugzwang")["count"] == 0


def test_visitors_find_public_resources_and_no_courses(client, student, teacher):
    campus.resource(teacher, "Bond pricing", visibility="public", courses=[campus.course(teacher)])
    catch_up()
    page = client.get("/search/?q=bond").content
    assert b"pricing" in page
    assert b"FIN201" not in page
    assert b"FIN201" in campus.browser_of(student).get("/search/?q=bond").content


WORDS = ["heat", "light", "sound", "树"]
_details = st.fixed_dictionaries(
    {
        "title": st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join),
        "type": st.sampled_from(["paper", "tool"]),
        "level": st.sampled_from(["", "advanced"]),
    }
)
_audiences = st.tuples(st.sampled_from(["private", "campus", "public"]), st.booleans(), st.booleans())
_steps = st.tuples(
    st.sampled_from(["add", "add", "edit", "share", "trash", "restore", "purge", "enrol"]),
    st.integers(0, 9),
    _details,
    _audiences,
    st.booleans(),
)
QUERIES = {
    "heat": lambda title: "heat" in title,
    "树 -light": lambda title: "树" in title and "light" not in title,
    '"heat light"': lambda title: "heat light" in title,
}
_homes = count()


def take(step, teacher, student, course):
    kind, which, details, (visibility, is_shared, is_later), _ = step
    audience = {"visibility": visibility, "release_at": timezone.now() + timedelta(1) if is_later else None}
    if kind == "add":
        campus.resource(teacher, **details, **audience, courses=[course] * is_shared)
    elif kind == "enrol":
        if not Enrolment.objects.filter(user=student).delete()[0]:
            Enrolment.objects.create(user=student, course=course)
    elif among := list(
        Resource.objects.filter(trashed_at__isnull=kind not in ("restore", "purge")).order_by("pk")
    ):
        target = {"actor": teacher, "resource_id": among[which % len(among)].pk}
        if kind == "edit":
            update_resource(**target, changes=details)
        elif kind == "share":
            change_audience(**target, **audience, courses=campus.ids(*[course] * is_shared))
        else:
            {"trash": trash_resource, "restore": restore_from_trash, "purge": purge_resource}[kind](**target)


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(_steps, min_size=10, max_size=14))
def test_hits_and_counts_equal_a_brute_force_answer_under_edits_and_permissions(
    request, student, teacher, tmp_path, steps
):
    request.getfixturevalue("settings").HOME = tmp_path / str(next(_homes))
    with transaction.atomic():
        course, keeper = campus.course(teacher, student), catch_up()
        for step in steps:
            take(step, teacher, student, course)
            if is_level := step[-1]:
                catch_up(keeper)
            for actor in (student, teacher, AnonymousUser()):
                visible = list(Resource.objects.visible_to(actor))
                for text, holds in QUERIES.items() if is_level else [("", None)]:
                    results = Results(actor, Search(text, chosen={"type": ["paper"]}))
                    found = results.scope.snapshot.ids[results.rows(100)].tolist()
                    if not is_level:
                        assert set(found) <= {resource.pk for resource in visible}
                        continue
                    matching = [resource for resource in visible if holds(resource.title)]
                    papers = [resource for resource in matching if resource.type == "paper"]
                    assert sorted(found) == sorted(resource.pk for resource in papers)
                    for name, counted in (("type", matching), ("level", papers)):
                        shown = {option.value: option.count for option in results.facets[name].options}
                        assert Counter(shown) == Counter(filter(None, (getattr(r, name) for r in counted)))
        transaction.set_rollback(True)
