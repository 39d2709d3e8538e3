import pytest

from portal.core.errors import Invalid
from resources.models import Resource, Subject
from resources.selectors.subjects import SubjectTree
from resources.services.editing import update_resource
from resources.services.subjects import add_subject, change_subject, merge_subject, remove_subject
from tests import campus


def branch(admin, *names, under=None):
    made = []
    for name in names:
        made.append(add_subject(actor=admin, name=name, parent_id=made[-1].pk if made else under))
    return made


def drawn():
    return ["-" * depth + subject.name for subject, depth in SubjectTree().walk()]


def test_a_subject_is_added_in_both_languages_and_once_in_a_place(admin):
    browser, given = campus.browser_of(admin), {"new-name": "Finance", "new-name_zh": "金融", "add": ""}
    browser.post("/manage/subjects/", given)
    assert "already a subject" in browser.post("/manage/subjects/", given | {"new-name": "finance"}).text
    assert Subject.objects.get().name_zh == "金融"


def test_the_tree_gets_no_cycle_and_no_endless_depth(admin):
    top, *_, leaf = branch(admin, *"abcdefgh")
    for parent in (top, leaf):
        with pytest.raises(Invalid, match="into itself"):
            change_subject(actor=admin, subject_id=top.pk, parent_id=parent.pk)
    with pytest.raises(Invalid, match="its parts"):
        merge_subject(actor=admin, subject_id=top.pk, into=leaf.pk)
    with pytest.raises(Invalid, match="8 levels"):
        branch(admin, "i", under=leaf.pk)


def test_a_rename_announces_the_resources_below(admin):
    top, leaf = branch(admin, "Finance", "Bonds")
    made = campus.resource(admin, subject=leaf)
    before = Resource.objects.get().revision
    change_subject(actor=admin, subject_id=top.pk, name="Money")
    made.refresh_from_db()
    assert made.revision > before


def test_a_merge_joins_parts_of_one_name_and_outlasts_the_next_edit(admin):
    (finance, bonds), (money, twin) = branch(admin, "Finance", "Bonds"), branch(admin, "Money", "bonds")
    branch(admin, "Banks", under=money.pk)
    made = campus.resource(admin, subject=twin)
    merge_subject(actor=admin, subject_id=money.pk, into=finance.pk)
    assert drawn() == ["Finance", "-Banks", "-Bonds"]
    assert update_resource(actor=admin, resource_id=made.pk, changes={"title": "New"}).subject == bonds


def test_removing_moves_resources_and_parts_up(admin):
    top, middle, _ = branch(admin, "Finance", "Bonds", "Bonds")
    campus.resource(admin, subject=middle)
    remove_subject(actor=admin, subject_id=middle.pk)
    assert (drawn(), Resource.objects.get().subject) == (["Finance", "-Bonds"], top)
