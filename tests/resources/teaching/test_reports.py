import pytest

from portal.core.errors import Conflict, Forbidden, NotFound, TooFast
from resources.models import Resource
from resources.models.review import Report
from resources.selectors.access import explain_access
from resources.selectors.notifications import notifications_of
from resources.selectors.reports import open_reports, takedowns
from resources.selectors.resources import get_resource
from resources.services import reports
from resources.services.activity import rate_resource
from resources.services.editing import update_resource
from resources.services.sharing import change_audience
from resources.services.trash import restore_from_trash, trash_resource
from tests import campus


@pytest.fixture
def moderator(db):
    return campus.person("moderator", role="moderator", permissions=["moderate", "teach"])


def reported(user, resource, **more):
    return reports.send_report(actor=user, resource_id=resource.pk, **{"reason": "copyright"} | more).pk


def test_a_visitor_reports_a_public_resource_a_limited_number_of_times(teacher, moderator, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1_800_000_000)  # inside one window of the limit
    url, visitor = (
        f"{campus.resource(teacher, visibility='public').get_absolute_url()}report/",
        campus.browser_of(None),
    )
    answers = [visitor.post(url, {"reason": "broken"}) for _ in range(11)]
    assert "too many" in answers[-1].text
    assert open_reports(moderator).count() == 10
    assert notifications_of(moderator).count() == 1


def test_visitors_cannot_pile_reports_on_one_resource(teacher):
    made = campus.resource(teacher, visibility="public")
    Report.objects.bulk_create(Report(resource=made, reason="broken") for _ in range(20))
    with pytest.raises(TooFast):
        reported(campus.browser_of(None).get("/resources/").wsgi_request.user, made)


def test_a_moderator_opens_a_restricted_resource_only_while_it_is_reported(teacher, student, moderator):
    made = campus.resource(teacher, visibility="private", readers=[student])
    report = reported(student, made)
    assert reported(student, made, reason="wrong") == report
    assert get_resource(moderator, made.pk) == made
    reports.settle_report(actor=moderator, report_id=report, outcome="dismissed")
    with pytest.raises(NotFound):
        get_resource(moderator, made.pk)
    with pytest.raises(Conflict):
        reports.settle_report(actor=moderator, report_id=report, outcome="taken_down", note="Late.")


def test_the_owner_gets_the_note_but_not_who_reported(teacher, moderator):
    made = campus.resource(teacher)
    report = reported(campus.person("whistler"), made, details="My own words")
    reports.settle_report(actor=moderator, report_id=report, outcome="owner_told", note="Credit the figure.")
    page = campus.browser_of(teacher).get(made.get_absolute_url()).text
    assert "Credit the figure." in page
    assert "Whistler" not in page
    assert "My own words" not in page


def test_what_is_taken_down_stays_down_until_a_moderator_puts_it_back(teacher, student, admin, moderator):
    made = campus.resource(teacher, "Scans")
    reported(admin, made)
    reports.settle_report(
        actor=moderator, report_id=reported(student, made), outcome="taken_down", note="Not yours."
    )
    assert not open_reports(moderator).exists()
    assert takedowns(moderator).count() == 1
    assert [str(each) for each in notifications_of(student)] == [
        "“Scans”, which you reported, was taken down."
    ]

    update_resource(actor=teacher, resource_id=made.pk, changes={"title": "Other"})
    change_audience(actor=teacher, resource_id=made.pk, visibility="public", readers=campus.ids(student))
    trash_resource(actor=teacher, resource_id=made.pk)
    restore_from_trash(actor=teacher, resource_id=made.pk)
    assert not Resource.objects.visible_to(student).exists()
    assert "Not yours." in campus.browser_of(teacher).get(made.get_absolute_url()).text

    reports.lift_takedown(actor=moderator, resource_id=made.pk)
    assert Resource.objects.visible_to(student).exists()


@pytest.fixture
def taken_down(teacher, student, moderator):
    made = campus.resource(teacher, "Marks", file=campus.upload("marks.txt", b"Ann failed"))
    reports.settle_report(
        actor=moderator, report_id=reported(student, made), outcome="taken_down", note="Names."
    )
    return made


def test_what_was_mended_comes_back_without_the_version_that_was_taken_down(
    teacher, student, moderator, taken_down
):
    assert explain_access(teacher, student, taken_down.pk).obstacles == ["A moderator has taken it down."]
    update_resource(actor=teacher, resource_id=taken_down.pk, changes={}, upload=campus.upload())
    reports.lift_takedown(actor=moderator, resource_id=taken_down.pk)
    download = f"/api/v1/resources/{taken_down.pk}/download/"
    assert [campus.api_of(student).get(download, {"version": n}).status_code for n in (1, 2)] == [404, 200]


def test_its_editors_cannot_publish_a_file_again_while_it_is_taken_down(teacher, admin, taken_down):
    api, other = campus.api_of(teacher), campus.resource(teacher)
    api.delete(f"/api/v1/resources/{taken_down.pk}/")
    assert api.delete(f"/api/v1/trash/{taken_down.pk}/").status_code == 403
    for path in ("resources/", "uploads/", f"resources/{other.pk}/versions/"):
        refused = api.post(
            f"/api/v1/{path}", {"title": "Again", "file": campus.upload("b.md", b"Ann failed")}
        )
        assert "a moderator has taken down" in refused.json()["detail"]
    assert campus.resource(admin, file=campus.upload("marks.txt", b"Ann failed")).file == taken_down.file


def test_a_moderator_does_not_judge_their_own_resource(student, admin, moderator):
    made = campus.resource(moderator)
    report = reported(student, made)
    with pytest.raises(NotFound):
        reports.settle_report(actor=moderator, report_id=report, outcome="dismissed")
    reports.settle_report(actor=admin, report_id=report, outcome="taken_down", note="No.")
    with pytest.raises(NotFound):
        reports.lift_takedown(actor=moderator, resource_id=made.pk)


def test_a_moderator_is_told_why_they_cannot_remove_a_review_of_their_own_resource(student, moderator):
    made = campus.resource(moderator)
    rate_resource(actor=student, resource_id=made.pk, stars=1, comment="Dull.")
    with pytest.raises(Forbidden, match="another moderator"):
        reports.remove_review(actor=moderator, resource_id=made.pk, user_id=student.pk)
    assert (made.ratings.get().comment, Report.objects.count()) == ("Dull.", 0)


def test_an_abusive_review_is_removed_and_its_stars_stay(teacher, student, moderator):
    made = campus.resource(teacher)
    rate_resource(actor=student, resource_id=made.pk, stars=1, comment="Rude words.")
    report = reported(teacher, made, reason="abusive", review_by=student.pk)
    assert "Rude words." in campus.browser_of(moderator).get("/manage/reports/").text
    reports.settle_report(actor=moderator, report_id=report, outcome="review_removed")
    assert made.ratings.values_list("stars", "comment").get() == (1, "")
    assert "removed your review" in str(*notifications_of(student))
