import pytest

from accounts.services.setup import change_site_settings
from portal.core.errors import Conflict, Forbidden, Invalid
from resources.models import Resource
from resources.models.review import Decision
from resources.selectors.notifications import notifications_of
from resources.selectors.review import waiting_versions
from resources.services.editing import update_resource
from resources.services.review import decide
from tests import campus

SCORES = dict(zip(Decision.CRITERIA, (5, 4, 3, 2), strict=True))


@pytest.fixture
def reviewer(admin):
    change_site_settings(actor=admin, review_required=True)
    return campus.person("reviewer", role="reviewer", permissions=["review", "teach"])


def decided(reviewer, resource, number, approve=True, **more):
    return decide(actor=reviewer, resource_id=resource.pk, number=number, approve=approve, **SCORES | more)


def titles_for(user):
    return [resource.title for resource in Resource.objects.visible_to(user)]


def news_for(user):
    return [str(notification) for notification in notifications_of(user)]


def test_reviewers_are_called_and_approval_publishes(teacher, student, reviewer):
    made = campus.resource(teacher, "Bonds")
    campus.run_jobs()
    assert (titles_for(student), news_for(reviewer)) == ([], ["Resources are waiting for your review."])
    decided(reviewer, made, 1)
    assert (titles_for(student), news_for(teacher)) == (["Bonds"], ["“Bonds” was approved."])
    assert "2 / 5" in campus.browser_of(teacher).get(f"/resources/{made.pk}/decisions/").text


def test_the_approved_version_stays_live_while_the_next_waits_and_is_returned(teacher, student, reviewer):
    made = campus.resource(teacher, "Bonds")
    decided(reviewer, made, 1)
    update_resource(actor=teacher, resource_id=made.pk, changes={"title": "Junk"})
    assert (
        "<del>Bonds</del> <ins>Junk</ins>"
        in campus.browser_of(reviewer).get(f"/manage/review/{made.pk}/").text
    )
    with pytest.raises(Invalid, match="what to change"):
        decided(reviewer, made, 2, approve=False)
    decided(reviewer, made, 2, approve=False, note="The title misleads.")
    assert titles_for(student) == ["Bonds"]
    assert "The title misleads." in campus.browser_of(teacher).get(made.get_absolute_url()).text
    assert "The title misleads." not in campus.browser_of(student).get(made.get_absolute_url()).text


def test_nobody_reviews_what_they_own_or_edit(teacher, reviewer):
    for made in (campus.resource(reviewer), campus.resource(teacher, editors=[reviewer])):
        with pytest.raises(Forbidden, match="someone else"):
            decided(reviewer, made, 1)
    assert not waiting_versions(reviewer).exists()


def test_nobody_reviews_a_version_that_they_saved_as_a_co_editor(teacher, reviewer):
    made = campus.resource(teacher, editors=[reviewer])
    update_resource(actor=reviewer, resource_id=made.pk, changes={"title": "Mine"})
    made.shares.all().delete()
    with pytest.raises(Forbidden, match="someone else"):
        decided(reviewer, made, 2)


def test_a_waiting_file_opens_for_a_reviewer_and_not_for_a_reader(teacher, student, reviewer):
    made = campus.resource(teacher)
    decided(reviewer, made, 1)
    update_resource(actor=teacher, resource_id=made.pk, changes={}, upload=campus.upload())
    download = f"/api/v1/resources/{made.pk}/download/?version=2"
    assert [campus.api_of(user).get(download).status_code for user in (reviewer, student)] == [200, 404]


def test_a_decision_on_a_replaced_version_is_refused_and_the_note_is_kept(teacher, student, reviewer):
    made = campus.resource(teacher)
    update_resource(actor=teacher, resource_id=made.pk, changes={"title": "Swapped"})
    given = SCORES | {"number": 1, "approve": "", "note": "Well written."}
    page = campus.browser_of(reviewer).post(f"/manage/review/{made.pk}/", given).text
    assert "Version 2 was saved while you were reviewing" in page
    assert "Well written." in page
    assert titles_for(student) == []


def test_a_second_reviewer_cannot_decide_again_and_scores_stay_in_range(teacher, admin, reviewer):
    made = campus.resource(teacher)
    with pytest.raises(Invalid):
        decided(reviewer, made, 1, presentation=6)
    decided(reviewer, made, 1, approve=False, note="No.")
    with pytest.raises(Conflict):
        decided(admin, made, 1)


def test_turning_review_off_publishes_what_waits_but_not_what_was_returned(teacher, student, admin, reviewer):
    campus.resource(teacher, "Waiting")
    decided(reviewer, campus.resource(teacher, "Returned"), 1, approve=False, note="No.")
    change_site_settings(actor=admin, review_required=False)
    campus.run_jobs()
    assert titles_for(student) == ["Waiting"]
