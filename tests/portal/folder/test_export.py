from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from accounts.models import User
from portal.core.errors import Invalid
from portal.core.models import SiteSettings
from recommender.models import Preferences
from resources.models import Placement, Resource, Section, Subject
from resources.services.activity import mark_resource, rate_resource
from resources.services.trash import trash_resource
from tests import campus
from tests.portal.folder.folders import run

pytestmark = pytest.mark.django_db


def build_campus():
    teacher, student = campus.person("lee", "teacher"), campus.person("00123", name="张三", year=2)
    campus.person("gone", is_active=False)
    subject = Subject.objects.create(
        name="TCP/IP", parent=Subject.objects.create(name="Computing", name_zh="计算机")
    )
    course = campus.course(teacher, student, term="Spring")
    campus.group(student, teacher)
    Preferences.objects.create(user=student).subjects.add(subject)
    student.goals.create(text="Pass the networks exam")
    student.trusts.create(trusted=teacher, weight=0.5)
    notes = campus.resource(
        teacher, "=1+1", subject=subject, tags=["a b", "c"], file=campus.upload("第1讲.txt")
    )
    campus.resource(teacher, "Page", body='- one, "two"\n\nthree\n', licence="cc0", visibility="public")
    campus.resource(teacher, "Solutions", release_at=timezone.now() + timedelta(days=1))
    campus.resource(teacher, "Class only", visibility="private", courses=[course])
    trash_resource(actor=teacher, resource_id=campus.resource(teacher, "Trashed").pk)
    Placement.objects.create(section=Section.objects.create(course=course, title="Week 1"), resource=notes)
    mark_resource(actor=student, resource_id=notes.pk, mark="favourite", on=True)
    rate_resource(actor=student, resource_id=notes.pk, stars=4, comment="@all, 很好")
    SiteSettings.objects.update_or_create(pk=1, defaults={"review_required": True})
    campus.resource(teacher, "Not yet reviewed")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def exported(tmp_path):
    """The export of a portal that is then emptied."""
    with transaction.atomic():
        build_campus()
        run("export_data", tmp_path / "first")
        transaction.set_rollback(True)
    return tmp_path / "first"


def test_an_export_round_trips_through_an_empty_portal(exported, tmp_path):
    run("import_data", exported)
    run("export_data", tmp_path / "second")
    first = {name: content.replace(b'three\n"', b'three"') for name, content in contents(exported).items()}
    assert contents(tmp_path / "second") == first
    notes = Resource.objects.get(title="=1+1")
    with default_storage.open(notes.file.storage_name) as stored:
        assert (notes.file_name, stored.read(), notes.rating_mean) == ("第1讲.txt", b"Some notes.", 4)


def test_a_round_trip_shows_nothing_that_was_hidden(exported):
    run("import_data", exported)
    outsider = campus.person("outsider")
    assert {resource.title for resource in Resource.objects.visible_to(outsider)} == {"=1+1", "Page"}
    assert not User.objects.get(username="gone").is_active


def test_a_formula_in_a_title_opens_as_text(exported):
    assert ",'=1+1," in (exported / "resources.csv").read_text(encoding="utf-8")


def test_a_portals_own_export_changes_nothing_in_it(tmp_path):
    build_campus()
    run("export_data", tmp_path)
    assert "Nothing changed" in run("import_data", tmp_path)


def test_an_export_overwrites_nothing(tmp_path):
    (tmp_path / "users.csv").write_text("Mine")
    with pytest.raises(Invalid, match="not an empty folder"):
        run("export_data", tmp_path)
    assert contents(tmp_path) == {(tmp_path / "users.csv").relative_to(tmp_path): b"Mine"}
