import json
import threading
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from accounts.actors import SYSTEM
from accounts.models import User
from portal.core.errors import Conflict, Invalid
from portal.upkeep.backing_up import DERIVED
from portal.upkeep.restoring import restore
from portal.upkeep.upgrading import OUR_APPS
from resources.models import Resource, StoredFile
from resources.services.activity import rate_resource
from tests import campus
from tests.campus import api_of, browser_of, upload

pytestmark = pytest.mark.django_db(transaction=True)

BOOKKEEPING = {"core.AuditEntry", "core.Counter", "core.Job"}


def facts():
    models = (model for app in OUR_APPS for model in apps.get_app_config(app).get_models())
    kept = (model for model in models if model._meta.label not in DERIVED | BOOKKEEPING)
    return {model: list(model._base_manager.order_by("pk").values()) for model in kept}


@pytest.fixture
def resource(teacher, student):
    made = campus.resource(
        teacher,
        "第1讲 绪论",
        visibility="private",
        courses=[campus.course(teacher, student)],
        groups=[campus.group(student)],
        release_at=timezone.now() - timedelta(microseconds=123),
        tags=["C++", "债券"],
        file=upload("a.txt", b"first"),
    )
    api_of(teacher).post(f"/api/v1/resources/{made.pk}/versions/", {"file": upload("b.txt", b"second")})
    rate_resource(actor=student, resource_id=made.pk, stars=4, comment='Line one\nand "two"')
    campus.run_jobs()
    return made


@pytest.fixture
def backup(resource, tmp_path):
    call_command("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def rewritten(backup, change):
    """A copy of the backup, with `change(name, content)` in place of each member."""
    with ZipFile(backup) as original, ZipFile(backup.with_name("changed.zip"), "w") as copy:
        for name in original.namelist():
            copy.writestr(name, change(name, original.read(name)))
    return backup.with_name("changed.zip")


def test_a_backup_restores_into_an_empty_install_with_the_same_grants_versions_and_files(
    backup, resource, student, settings, tmp_path
):
    before = facts()
    call_command("flush", interactive=False)
    settings.MEDIA_ROOT = tmp_path / "other files"
    call_command("restore", backup)

    assert facts() == before
    assert backup.stat().st_mode & 0o077 == 0
    assert api_of(student).get(f"/api/v1/resources/{resource.pk}/download/?version=1").getvalue() == b"first"
    assert campus.resource(resource.owner).pk > resource.pk


def test_a_portal_is_overwritten_only_when_told_and_is_kept_in_a_backup_of_its_own(backup):
    session = browser_of(campus.person("latecomer"))
    with pytest.raises(Conflict, match="--overwrite"):
        restore(actor=SYSTEM, path=backup, overwrite=False)
    replaced = restore(actor=SYSTEM, path=backup, overwrite=True)
    assert not User.objects.filter(username="latecomer").exists()
    restore(actor=SYSTEM, path=replaced.rename(backup), overwrite=True)
    assert User.objects.filter(username="latecomer").exists()
    assert session.get("/account/").status_code == 302


def test_a_damaged_or_later_backup_changes_nothing(backup):
    def from_later_version(name, content):
        return content.replace(b"0001_initial", b"0099_later") if name == "manifest.json" else content

    campus.person("latecomer")
    before, cut = facts(), backup.with_name("cut.zip")
    cut.write_bytes(backup.read_bytes()[:-200])
    for path, message in [
        (lambda: cut, "damaged"),
        (lambda: backup.with_name("absent.zip"), "No such file"),
        (lambda: rewritten(backup, lambda name, content: content.replace(b"second", b"secund")), "checksum"),
        (lambda: rewritten(backup, from_later_version), "another version"),
    ]:
        with pytest.raises((Invalid, Conflict), match=message):
            restore(actor=SYSTEM, path=path(), overwrite=True)
    assert facts() == before


def test_a_backup_from_before_a_migration_is_upgraded(backup):
    def without_synonyms(name, content):
        if name != "manifest.json":
            return content
        manifest = json.loads(content)
        manifest["migrations"].remove(["search", "0002_starter_synonyms"])
        manifest["checksums"] = {
            key: value for key, value in manifest["checksums"].items() if "search." not in key
        }
        return json.dumps(manifest)

    restore(actor=SYSTEM, path=rewritten(backup, without_synonyms), overwrite=True)
    assert apps.get_model("search.SynonymRule").objects.exists()
    assert Resource.objects.count() == 1


def test_a_backup_is_of_one_moment_and_holds_up_no_writer(resource, teacher, tmp_path):
    def write():
        campus.resource(campus.person("meanwhile", role="teacher"))
        connection.close()

    def write_midway(execute, sql, *arguments):
        if 'FROM "resources_subject"' in sql:
            writer = threading.Thread(target=write)
            writer.start()
            writer.join(20)
        return execute(sql, *arguments)

    with connection.execute_wrapper(write_midway):
        call_command("backup", tmp_path / "backup.zip")
    assert Resource.objects.count() == 2
    call_command("restore", tmp_path / "backup.zip", "--overwrite")
    assert list(Resource.objects.all()) == [resource]


def test_a_missing_file_is_reported_and_the_rest_is_still_backed_up(resource, tmp_path):
    default_storage.delete(StoredFile.objects.first().storage_name)
    with pytest.raises(CommandError, match="1 stored files are missing"):
        call_command("backup", tmp_path / "backup.zip")
    assert sum(name.startswith("files/") for name in ZipFile(tmp_path / "backup.zip").namelist()) == 1


def test_a_backup_replaces_an_earlier_one_but_never_another_kind_of_file(tmp_path):
    (tmp_path / "thesis.txt").write_text("Years of work")
    with ZipFile(tmp_path / "thesis.docx", "w") as document:
        document.writestr("word/document.xml", "Years of work")
    for name in ("thesis.txt", "thesis.docx"):
        with pytest.raises(Invalid, match="not a backup"):
            call_command("backup", tmp_path / name)
    for _ in range(2):
        call_command("backup", tmp_path / "backup.zip")
