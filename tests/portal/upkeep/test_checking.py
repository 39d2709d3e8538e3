from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from portal.core.models import Job
from resources.services.editing import update_resource
from tests import campus
from tests.campus import browser_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def resource(teacher):
    made = campus.resource(teacher, file=campus.upload("第1讲.txt"))
    campus.run_jobs()
    call_command("reindex", verbosity=0)
    return made


def test_doctor_passes_a_sound_portal(resource, capsys):
    call_command("doctor")
    assert {"ok    Database", "ok    Broker", "ok    Search index", "ok    Files"} <= set(
        capsys.readouterr().out.split("\n")
    )


def test_doctor_names_a_changed_file_and_a_damaged_index_and_how_to_mend_them(resource, home, capsys):
    Path(default_storage.path(resource.file.storage_name)).write_bytes(b"Some nites.")
    max((home / "index").glob("*/*"), key=lambda path: path.stat().st_size).write_bytes(b"")
    with pytest.raises(CommandError, match="Faults to mend: 2"):
        call_command("doctor")
    said = capsys.readouterr().out
    for words in (
        "“第1讲.txt”",
        "does not match its checksum",
        "out of a backup",
        "index is damaged",
        "studyshelf reindex",
    ):
        assert words in said


def test_the_status_page_shows_index_lag_and_a_failed_job_that_can_be_retried(resource, teacher, admin):
    update_resource(actor=teacher, resource_id=resource.pk, changes={"title": "Not indexed yet"})
    job = Job.objects.create(
        name="portal.apply_retention", queue="training", attempts=4, has_failed=True, error="Disk full"
    )
    page = browser_of(admin).get("/manage/status/")
    assert page.context["status"].index_lag == 1
    assert "Disk full" in page.text
    assert "Not running" in page.text

    browser_of(admin).post(f"/manage/status/jobs/{job.pk}/")
    campus.run_jobs()
    assert not Job.objects.filter(pk=job.pk).exists()
