from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from accounts.actors import SYSTEM
from portal.core.errors import Forbidden, NotFound
from resources.models import Resource, Version
from resources.services.activity import mark_resource
from resources.services.editing import update_resource
from resources.services.sharing import change_audience
from resources.services.trash import purge_expired, trash_resource
from tests import campus
from tests.campus import api_of, browser_of, upload

pytestmark = pytest.mark.django_db


def edit(teacher, resource, **changes):
    return update_resource(actor=teacher, resource_id=resource.pk, changes=changes)


def numbers(user, resource):
    listed = api_of(user).get(f"/api/v1/resources/{resource.pk}/versions/").json()["results"]
    return [version["number"] for version in listed]


def edit_form(user, resource):
    """The page's fields, as a browser would send them back untouched."""
    form = browser_of(user).get(f"/resources/{resource.pk}/edit/").context["form"]
    values = {field.name: field.value() for field in form}
    return {name: str(value).replace("\n", "\r\n") for name, value in values.items() if value}


def test_each_change_of_file_or_details_is_a_version_and_a_restore_is_a_new_one(teacher):
    api = api_of(teacher)
    created = api.post("/api/v1/resources/", {"title": "Notes", "file": upload("a.txt", b"first")}).json()
    path = f"/api/v1/resources/{created['id']}/"
    api.post(f"{path}versions/", {"file": upload("b.txt", b"second"), "note": "Fixed a sum"})
    api.patch(path, {"title": "Better notes"}, format="json")
    api.post(f"{path}versions/1/restore/")

    history = api.get(f"{path}versions/").json()["results"]
    assert [(v["number"], v["title"], v["file"]["name"], v["note"], v["restores"]) for v in history] == [
        (4, "Notes", "a.txt", "", 1),
        (3, "Better notes", "b.txt", "", None),
        (2, "Notes", "b.txt", "Fixed a sum", None),
        (1, "Notes", "a.txt", "", None),
    ]
    assert {version["author"]["id"] for version in history} == {teacher.pk}
    assert api.get(f"{path}download/").getvalue() == b"first"
    assert api.get(f"{path}download/?version=2").getvalue() == b"second"


@pytest.mark.parametrize("tag", ["Smith, Adam", "债券、股票", "a;b"])
def test_saving_an_untouched_form_makes_no_version(teacher, tag):
    resource = campus.resource(teacher, description="One\n\nTwo\n", tags=["C++", tag], file=upload())
    assert (
        browser_of(teacher).post(f"/resources/{resource.pk}/edit/", edit_form(teacher, resource)).status_code
        == 302
    )
    assert numbers(teacher, resource) == [1]


def test_the_second_of_two_editors_is_told_keeps_their_typing_and_overwrites_nothing(teacher):
    second = campus.person("second", role="teacher")
    resource = campus.resource(teacher, editors=[second])
    path, typed = (
        f"/resources/{resource.pk}/edit/",
        edit_form(second, resource) | {"description": "My long text"},
    )
    edit(teacher, resource, title="Bond pricing, revised")

    refused = browser_of(second).post(path, typed)
    assert refused.status_code == 409
    assert "Teacher saved version 2 while you were editing" in refused.text
    assert "My long text" in refused.text
    assert numbers(teacher, resource) == [2, 1]

    browser_of(second).post(
        path, typed | {"expected_version": refused.context["form"]["expected_version"].value()}
    )
    resource.refresh_from_db()
    assert (resource.title, resource.description) == ("Bond pricing, revised", "My long text")


@pytest.mark.parametrize(
    "meanwhile", [trash_resource, lambda **which: change_audience(**which, editors=frozenset())]
)
def test_a_right_that_is_lost_while_the_file_is_stored_saves_no_version(teacher, meanwhile):
    second = campus.person("second", role="teacher")
    resource = campus.resource(teacher, editors=[second])

    class Slow(ContentFile):
        def chunks(self, size):
            meanwhile(actor=teacher, resource_id=resource.pk)
            return super().chunks(size)

    with pytest.raises((Forbidden, NotFound)):
        update_resource(actor=second, resource_id=resource.pk, changes={}, upload=Slow(b"Late", "a.txt"))
    assert Version.objects.count() == 1


def test_the_api_refuses_a_change_to_a_version_that_is_no_longer_the_newest(teacher):
    resource = edit(teacher, campus.resource(teacher), title="Newer")
    refused = api_of(teacher).patch(
        f"/api/v1/resources/{resource.pk}/", {"title": "Late", "expected_version": 1}
    )
    assert (refused.status_code, refused.json()["code"]) == (409, "conflict")


def test_the_history_shows_what_changed_in_details_text_and_file(teacher):
    resource = campus.resource(
        teacher, body="利率上升时\nThe price rises.", file=upload("a.txt", b"Due Monday")
    )
    changes = {"level": "advanced", "body": "利率下降时\nThe price falls."}
    update_resource(
        actor=teacher, resource_id=resource.pk, changes=changes, upload=upload("a.txt", b"Due Friday")
    )
    campus.run_jobs()
    page = browser_of(teacher).get(f"/resources/{resource.pk}/versions/2/").text
    assert "<ins>Advanced</ins>" in page
    assert "New contents" in page
    for old, new in [("上升", "下降"), ("rises", "falls"), ("Monday", "Friday")]:
        assert f"<del>{old}</del><ins>{new}</ins>" in page


def test_the_api_names_the_version_that_changes_are_counted_from(teacher):
    resource = edit(teacher, campus.resource(teacher), title="Yields")
    first, second = (
        api_of(teacher).get(f"/api/v1/resources/{resource.pk}/versions/{n}/changes/") for n in (1, 2)
    )
    assert first.json() == {"since": None, "details": [], "texts": []}
    assert second.json()["since"] == 1
    assert second.json()["details"] == [{"name": "title", "before": "Bond pricing", "after": "Yields"}]


def test_drafts_from_before_sharing_stay_hidden_until_their_owner_shows_them(teacher, student):
    resource = campus.resource(teacher, visibility="private", body="Question. Answer: 42", file=upload())
    edit(teacher, resource, body="Question.")
    change_audience(actor=teacher, resource_id=resource.pk, visibility="campus")
    edit(teacher, resource, body="Question, reworded.")

    assert numbers(student, resource) == [3, 2]
    assert "42" not in str(api_of(student).get(f"/api/v1/resources/{resource.pk}/versions/2/changes/").json())
    assert api_of(student).get(f"/api/v1/resources/{resource.pk}/download/?version=1").status_code == 404
    browser_of(teacher).post(f"/resources/{resource.pk}/versions/1/withdraw/", {"show": ""})
    assert numbers(student, resource) == [3, 2, 1]


def test_drafts_from_before_the_release_time_stay_hidden(teacher, student, monkeypatch):
    release = timezone.now() + timedelta(hours=1)
    resource = edit(teacher, campus.resource(teacher, release_at=release), body="The clean one")
    monkeypatch.setattr(timezone, "now", lambda: release)
    assert numbers(student, resource) == [2]


def test_drafts_from_before_a_course_had_students_stay_hidden(teacher, student):
    course = campus.course(teacher)
    resource = edit(teacher, campus.resource(teacher, visibility="private", courses=[course]), body="Clean")
    course.enrolments.create(user=student)
    edit(teacher, resource, body="Reworded")
    assert numbers(student, resource) == [3, 2]


def test_who_planned_a_resource_sees_that_it_changed_until_they_open_it(teacher, student):
    resource, client = campus.resource(teacher), browser_of(student)
    mark_resource(actor=student, resource_id=resource.pk, mark="planned", on=True)
    assert not client.get("/shelf/").context["page"][0].has_news
    edit(teacher, resource, body="One")
    edit(teacher, resource, body="Two")

    assert client.get("/shelf/").context["page"][0].has_news
    assert client.get("/notifications/").text.count("“Bond pricing” has a new version.") == 1
    assert "This has changed since you last opened it." in client.get(resource.get_absolute_url()).text
    assert not client.get("/shelf/").context["page"][0].has_news


def test_the_trash_keeps_a_resource_whole_for_thirty_days(teacher):
    kept, lost = (edit(teacher, campus.resource(teacher), body="Text") for _ in range(2))
    for resource, days in [(kept, 29), (lost, 31)]:
        assert "Undo" in browser_of(teacher).post(f"/resources/{resource.pk}/delete/", follow=True).text
        Resource.objects.filter(pk=resource.pk).update(trashed_at=timezone.now() - timedelta(days=days))
    purge_expired(actor=SYSTEM)

    assert api_of(teacher).post(f"/api/v1/trash/{lost.pk}/").status_code == 404
    assert api_of(teacher).post(f"/api/v1/trash/{kept.pk}/").status_code == 200
    assert numbers(teacher, kept) == [2, 1]
    assert Version.objects.count() == 2


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ({"title": " "}, "title"),
        ({"url": "javascript:alert(1)"}, "url"),
        ({"type": "poem"}, "type"),
        ({"subject": 10**30}, "subject"),
        ({"tags": [str(n) for n in range(31)]}, "tags"),
        ({"body": "a\0b"}, "body"),
        ({"readers": [10**15]}, "readers"),
    ],
)
def test_bad_details_are_refused_by_name_and_leave_nothing(teacher, given, field):
    response = api_of(teacher).post("/api/v1/resources/", {"title": "Fine"} | given, format="json")
    assert (response.status_code, list(response.json()["fields"])) == (400, [field])
    assert not Resource.objects.exists()


def test_markup_in_details_stays_text(teacher):
    text = "<script>alert(1)</script> [x](javascript:alert(1)) ![](https://elsewhere.example/a.png) **bold**"
    resource = campus.resource(teacher, "<b>Title</b>", description=text, body=text, tags=["<i>"])
    for path in (resource.get_absolute_url(), "/resources/", f"/resources/{resource.pk}/versions/1/"):
        page = browser_of(teacher).get(path).text
        for markup in ("<script>alert", 'href="javascript', 'src="https://elsewhere', "<b>Title", "<i>"):
            assert markup not in page
    assert "<strong>bold</strong>" in page
