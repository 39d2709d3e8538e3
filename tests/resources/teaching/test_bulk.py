from datetime import timedelta

import pytest
from django.utils import timezone

from portal.core.errors import Conflict, TooLarge
from portal.core.undo import undo
from resources.models import Resource, Subject
from resources.selectors.audience import audience_of
from resources.services import bulk
from resources.services.editing import update_resource
from resources.services.sections import add_section
from tests import campus


def test_only_the_chosen_details_change_and_each_change_is_a_version(teacher):
    subject = Subject.objects.create(name="Finance")
    made = campus.resource(teacher, level="advanced", language="en", tags=["Old", "kept"])
    given = {"subject_id": subject.pk, "language": "none", "add_tags": "new", "remove_tags": "old"}
    campus.browser_of(teacher).post("/teach/bulk/details/", {"resource": made.pk, "apply": "", **given})
    made.refresh_from_db()
    assert (made.subject, made.level, made.language, made.tags) == (subject, "advanced", "", ["kept", "new"])
    assert made.latest_version == 2


def test_undoing_an_edit_spares_what_was_edited_since(teacher):
    first, second = campus.resource(teacher), campus.resource(teacher)
    outcome = bulk.edit_many(actor=teacher, resource_ids=[first.pk, second.pk], changes={"type": "tool"})
    update_resource(actor=teacher, resource_id=second.pk, changes={"title": "Newer"})
    with pytest.raises(Conflict, match="except for 1"):
        undo(actor=teacher, token=outcome.undo)
    assert list(Resource.objects.order_by("pk").values_list("type", flat=True)) == ["material", "tool"]


def test_sharing_many_keeps_each_release_time(teacher):
    course, later = campus.course(teacher), timezone.now() + timedelta(days=3)
    made = campus.resource(teacher, release_at=later)
    given = {"resource": made.pk, "visibility": "private", "add_courses": course.pk, "apply": ""}
    campus.browser_of(teacher).post("/teach/bulk/audience/", given)
    made.refresh_from_db()
    assert (made.visibility, made.release_at, audience_of(made).courses) == ("private", later, {course.pk})


def test_a_change_of_audience_is_undone(teacher, student):
    made = campus.resource(teacher, visibility="private", readers=[student], release_at=timezone.now())
    before, api = audience_of(made), campus.api_of(teacher)
    given = {
        "resources": [made.pk],
        "visibility": "public",
        "release_at": None,
        "remove": {"readers": [student.pk]},
    }
    token = api.post("/api/v1/bulk/audience/", given, format="json").json()["undo"]
    assert audience_of(Resource.objects.get()).readers == set()
    api.post("/api/v1/undo/", {"undo": token})
    assert audience_of(Resource.objects.get()) == before


def test_everything_that_matches_is_placed_in_natural_order_and_shared(teacher, student):
    section = add_section(actor=teacher, course_id=campus.course(teacher, student).pk, title="Slides")
    for title in ("Week 10", "Week 2", "Syllabus"):
        campus.resource(teacher, title, visibility="private")
    given = {"everything": "week", "section_id": section.pk, "share": "on", "apply": ""}
    campus.browser_of(teacher).post("/teach/bulk/place/", given)
    assert [each.resource.title for each in section.placements.all()] == ["Week 2", "Week 10"]
    assert Resource.objects.visible_to(student).count() == 2


def test_undoing_a_placing_takes_the_share_back_too(teacher, student):
    section = add_section(actor=teacher, course_id=campus.course(teacher, student).pk, title="Slides")
    made = campus.resource(teacher, visibility="private")
    undo(
        actor=teacher,
        token=bulk.place_many(actor=teacher, resource_ids=[made.pk], section_id=section.pk, share=True).undo,
    )
    assert not section.placements.exists()
    assert not Resource.objects.visible_to(student).exists()


def test_the_trash_skips_what_is_not_the_teacher_s_to_delete_and_is_undone(teacher, admin):
    own, co_edited = campus.resource(teacher), campus.resource(admin, editors=[teacher])
    outcome = bulk.trash_many(actor=teacher, resource_ids=[own.pk, co_edited.pk])
    assert "Only its owner" in outcome.skipped[co_edited.pk]
    assert list(Resource.objects.visible_to(teacher)) == [co_edited]
    undo(actor=teacher, token=outcome.undo)
    assert Resource.objects.visible_to(teacher).count() == 2


def test_too_large_a_selection_is_refused(teacher):
    with pytest.raises(TooLarge, match="500"):
        bulk.trash_many(actor=teacher, resource_ids=range(1, 502))
