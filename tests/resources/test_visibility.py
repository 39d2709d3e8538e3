from datetime import timedelta

import pytest
from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from accounts.models import Enrolment, User
from portal.core.errors import Invalid
from resources.models import Resource, Share, Subject
from resources.services.activity import mark_resource
from resources.services.sharing import change_audience, transfer_resource
from resources.services.trash import trash_resource
from tests import campus
from tests.campus import api_of, browser_of, ids

pytestmark = pytest.mark.django_db

some_people = st.sets(st.integers(0, 3))
described_resources = st.fixed_dictionaries(
    {
        "owner": st.sampled_from([None, 0, 1]),
        "visibility": st.sampled_from(["private", "private", "campus", "public"]),
        "is_published": st.sampled_from([True, True, False]),
        "release_in": st.sampled_from([None, -1, 1]),
        "trashed": st.sampled_from([False, False, False, True]),
        "course": st.booleans(),
        "group": st.booleans(),
        "people": st.dictionaries(st.integers(0, 3), st.booleans(), max_size=2),
    }
)


def may_see(who, it, enrolled, members):
    """The rule, as the manual words it. `who` is None for a visitor or a suspended account."""
    if it["trashed"]:
        return False
    if who is not None and (it["owner"] == who or it["people"].get(who)):
        return True
    if not it["is_published"] or it["release_in"] == 1:
        return False
    if it["visibility"] == "public" or who is None:
        return it["visibility"] == "public"
    chosen = who in it["people"] or (it["course"] and who in enrolled) or (it["group"] and who in members)
    return it["visibility"] == "campus" or chosen


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(described_resources, min_size=4, max_size=10), some_people, some_people, some_people)
def test_the_query_agrees_with_the_rule_in_words(admin, described, enrolled, members, suspended):
    with transaction.atomic():
        roles = ["teacher", "teacher", "student", "admin"]
        people = [
            User.objects.create(username=f"p{n}", role_id=role, is_active=n not in suspended)
            for n, role in enumerate(roles)
        ]
        course = campus.course(admin, *(people[n] for n in enrolled))
        group = campus.group(admin, *(people[n] for n in members))
        stored, now = {}, timezone.now()
        for it in described:
            row = Resource.objects.create(
                owner=None if it["owner"] is None else people[it["owner"]],
                visibility=it["visibility"],
                is_published=it["is_published"],
                release_at=it["release_in"] and now + timedelta(minutes=it["release_in"]),
                trashed_at=now if it["trashed"] else None,
            )
            shares = [{"user": people[n], "can_edit": edits} for n, edits in it["people"].items()]
            shares += [{"course": course}] * it["course"] + [{"group": group}] * it["group"]
            Share.objects.bulk_create(Share(resource=row, **share) for share in shares)
            stored[row.pk] = it

        for who, actor in [
            (None, AnonymousUser()),
            *((None if n in suspended else n, p) for n, p in enumerate(people)),
        ]:
            expected = sorted(pk for pk, it in stored.items() if may_see(who, it, enrolled, members))
            assert sorted(Resource.objects.visible_to(actor).values_list("pk", flat=True)) == expected
            granted = Resource.objects.granted_to(actor) if actor.pk else []
            assert sorted(ids(*Resource.objects.open_to(actor), *granted)) == expected
        transaction.set_rollback(True)


def titles(user, path="/api/v1/resources/"):
    return [row["title"] for row in api_of(user).get(path).json()["results"]]


def test_someone_who_may_see_nothing_gets_nothing(teacher, student):
    campus.resource(teacher, visibility="private")
    assert api_of(student).get("/api/v1/resources/").json()["count"] == 0
    assert browser_of(None).get("/resources/").context["page"].paginator.count == 0


def test_a_private_resource_changes_no_count_or_list_for_anyone_else(teacher, student, admin):
    finance, law = Subject.objects.create(name="Finance"), Subject.objects.create(name="Law")
    campus.resource(teacher, subject=finance)

    def seen(user):
        library, teachers = (
            browser_of(user).get(path).context for path in ("/resources/", "/resources/teachers/")
        )
        return library["page"].paginator.count, library["subjects"], list(teachers["page"])

    before = seen(student), seen(admin)
    for subject in (finance, law):
        campus.resource(
            campus.person(f"t{subject.pk}", role="teacher"), visibility="private", subject=subject
        )
    assert (seen(student), seen(admin)) == before == ((1, [(finance, 1)], [teacher]),) * 2


def test_solutions_reach_the_class_at_their_release_time(teacher, student, monkeypatch):
    release = timezone.now() + timedelta(hours=1)
    course = campus.course(teacher, student)
    campus.resource(teacher, "Solutions", visibility="private", courses=[course], release_at=release)
    assert (titles(teacher), titles(student)) == (["Solutions"], [])
    monkeypatch.setattr(timezone, "now", lambda: release)
    assert titles(student) == ["Solutions"]
    Enrolment.objects.filter(user=student).delete()
    assert titles(student) == []


@pytest.mark.parametrize(
    "withdraw", [trash_resource, lambda **what: change_audience(**what, visibility="private")]
)
def test_a_trashed_or_restricted_resource_leaves_shelves_and_notifications_at_once(
    teacher, student, withdraw
):
    resource = campus.resource(teacher)
    mark_resource(actor=student, resource_id=resource.pk, mark="planned", on=True)
    api_of(teacher).patch(f"/api/v1/resources/{resource.pk}/", {"description": "Now with examples."})
    assert titles(student, "/api/v1/shelf/plan/") == ["Bond pricing"]
    assert api_of(student).get("/api/v1/notifications/").json()["count"] == 1

    withdraw(actor=teacher, resource_id=resource.pk)
    for path in ("resources/", "shelf/plan/", "shelf/history/", "notifications/"):
        assert api_of(student).get(f"/api/v1/{path}").json()["count"] == 0


def test_a_hidden_resource_answers_as_a_missing_one_does(teacher, student):
    hidden = campus.resource(teacher, visibility="private")
    real, made_up = (api_of(student).get(f"/api/v1/resources/{pk}/") for pk in (hidden.pk, hidden.pk + 1))
    assert (real.status_code, real.json()) == (404, made_up.json())


def test_a_visitor_reads_a_public_resource_and_is_asked_to_sign_in_for_a_campus_one(teacher):
    public, on_campus = campus.resource(teacher, visibility="public"), campus.resource(teacher)
    assert browser_of(None).get(public.get_absolute_url()).status_code == 200
    assert browser_of(None).get(on_campus.get_absolute_url())["Location"].startswith("/sign-in/")


def test_a_teacher_shares_only_with_their_own_courses_and_students(teacher, student):
    colleague = campus.person("colleague", role="teacher")
    theirs, group = campus.course(colleague, student), campus.group(student)
    for audience in ({"courses": [theirs]}, {"groups": [group]}):
        with pytest.raises(Invalid, match="You can share only"):
            campus.resource(teacher, visibility="private", **audience)
        campus.resource(colleague, visibility="private", **audience)
    assert (titles(teacher), len(titles(student))) == ([], 2)


def test_naming_an_audience_in_the_api_does_not_open_it_to_the_campus(teacher, student):
    course = campus.course(teacher)
    api_of(teacher).post(
        "/api/v1/resources/", {"title": "For the class", "courses": [course.pk]}, format="json"
    )
    api_of(teacher).post("/api/v1/resources/", {"title": "For all"})
    assert titles(student) == ["For all"]


def test_a_co_editor_neither_shares_nor_hands_over(teacher, student):
    second = campus.person("second", role="teacher")
    resource = campus.resource(teacher, visibility="private", editors=[second])
    api, path = api_of(second), f"/api/v1/resources/{resource.pk}/"
    assert api.patch(path, {"title": "Leaked", "visibility": "campus"}).status_code == 403
    assert api.post(f"{path}transfer/", {"owner": second.pk}).status_code == 403
    assert (titles(teacher), titles(student)) == (["Bond pricing"], [])


def test_handing_over_leaves_the_former_owner_a_co_editor(teacher, student):
    resource, heir = campus.resource(teacher, visibility="private"), campus.person("heir", role="teacher")
    with pytest.raises(Invalid, match="Choose a teacher"):
        transfer_resource(actor=teacher, resource_id=resource.pk, user_id=student.pk)
    transfer_resource(actor=teacher, resource_id=resource.pk, user_id=heir.pk)
    path = f"/api/v1/resources/{resource.pk}/"
    assert api_of(teacher).patch(path, {"title": "Still mine to edit"}).status_code == 200
    assert api_of(teacher).delete(path).status_code == 403
    assert api_of(heir).delete(path).status_code == 204


def test_the_owner_is_told_why_someone_can_or_cannot_see_a_resource(teacher, student, admin):
    later = timezone.now() + timedelta(days=1)
    course, outsider = campus.course(teacher, student), campus.person("outsider")
    resource = campus.resource(teacher, visibility="private", courses=[course], release_at=later)

    def answer(person):
        return browser_of(teacher).get("/manage/access/", {"person": person.username, "title": "bond"}).text

    assert "Student cannot see" in answer(student)
    assert "It is not released until" in answer(student)
    change_audience(actor=teacher, resource_id=resource.pk, release_at=None)
    assert "Student can see" in answer(student)
    assert "It is shared with FIN201 Corporate finance, and they are in that course." in answer(student)
    assert "shared neither with them nor" in answer(outsider)
    assert "Their role may edit any resource." in answer(admin)
