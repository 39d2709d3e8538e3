"""A portal whose files are in an S3-compatible store."""

import random
import time
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.utils import timezone

from accounts.actors import SYSTEM
from portal.core import bucket
from portal.core.errors import Conflict, Unavailable
from portal.core.models import Job
from portal.core.storage import drop_unfinished_uploads
from portal.core.storage_url import bucket_options
from portal.imports.held import clear_abandoned
from portal.upkeep.common_settings import require_common_settings
from resources.models import Resource, StoredFile
from resources.services import copies, uploading
from resources.services.sweeping import sweep_files
from tests import campus
from tests.resources.files import documents
from tests.servers.relay import Relay

pytestmark = pytest.mark.django_db

LARGE = random.Random(1).randbytes(2 * bucket.PART + 12_345)  # three parts
AWAY = "cannot reach its files"


@pytest.fixture(scope="module")
def bucket_url(s3):
    with Relay(s3.port) as relay:
        yield relay, s3.new_bucket(through=relay.port)


@pytest.fixture
def use(settings):
    def use(url):
        settings.BUCKET = bucket_options(url)
        default = {"BACKEND": "portal.core.bucket.Bucket", "OPTIONS": settings.BUCKET}
        settings.STORAGES = settings.STORAGES | {"default": default}

    return use


@pytest.fixture
def url(bucket_url, home):
    return f"{bucket_url[1]}/{home.name}"


@pytest.fixture(autouse=True)
def network(bucket_url, url, use, monkeypatch):
    monkeypatch.setattr(bucket, "QUIET_AFTER_FAULT", 0)
    use(url)
    relay = bucket_url[0]
    relay.mend()
    return relay


@pytest.fixture
def keys(s3, settings):
    """What the store itself says that this test's folder holds."""

    def keys():
        folder = settings.BUCKET["location"] + "/"
        listing = s3.client.list_objects_v2(Bucket=settings.BUCKET["bucket_name"], Prefix=folder)
        return {entry["Key"].removeprefix(folder) for entry in listing.get("Contents", ())}

    return keys


def stored(teacher, name, content, **more):
    resource = campus.resource(teacher, file=campus.upload(name, content), **more)
    campus.run_jobs()
    return Resource.objects.get(pk=resource.pk)


def download(user, resource, **headers):
    return campus.api_of(user).get(f"/api/v1/resources/{resource.pk}/download/", headers=headers)


def test_a_large_file_comes_back_whole_and_a_range_fetches_only_itself(teacher, student, network, home):
    resource = stored(teacher, "data.bin", LARGE, visibility="private")
    assert network.bytes_from_server < 10_000  # A kind of file that has no reader is not fetched to be read.
    assert not list(home.glob("files/*"))
    for asked, part in [
        ("0-1", LARGE[:2]),
        ("-500", LARGE[-500:]),
        ("20000000-20000009", LARGE[20_000_000:][:10]),
    ]:
        response = download(teacher, resource, Range=f"bytes={asked}")
        assert (response.status_code, response.getvalue()) == (206, part)
        assert download(student, resource, Range=f"bytes={asked}").status_code == 404
    assert network.bytes_from_server < 20_000

    chunks = iter(download(teacher, resource).streaming_content)
    beginning = next(chunks)
    network.hang_up()  # as a store does on a slow reader
    assert beginning + b"".join(chunks) == LARGE
    assert download(teacher, stored(teacher, "empty.txt", b"")).getvalue() == b""


def test_a_host_fetches_a_pdf_once_for_all_its_pages_and_keeps_only_so_much(
    teacher, network, home, monkeypatch
):
    padding = b"\n%" + b"x" * 1_000_000
    first, second = (
        stored(teacher, "a.pdf", documents.pdf(*words).replace(b"\nstartxref", padding + b"\nstartxref"))
        for words in ("abc", "def")
    )
    browser, before = campus.browser_of(teacher), network.bytes_from_server
    for number in (1, 2, 3):
        assert browser.get(f"/resources/{first.pk}/pages/{number}/").content[8:12] == b"WEBP"
    assert 1_000_000 < network.bytes_from_server - before < 1_100_000

    monkeypatch.setattr(copies, "MOST_KEPT_BYTES", 1_500_000)
    assert browser.get(f"/resources/{second.pk}/pages/1/").status_code == 200
    assert [path.name for path in home.glob("cache/files/*")] == [second.file.sha256]
    before = network.bytes_from_server
    assert browser.get(f"/resources/{first.pk}/pages/2/").status_code == 200
    assert network.bytes_from_server - before < 100_000  # The picture is in the bucket, for every host.


def test_while_the_store_is_away_people_are_told_and_nothing_acknowledged_is_lost(teacher, network):
    api = campus.api_of(teacher)
    kept = campus.resource(teacher, file=campus.upload("a.txt", b"amortisation"))
    network.cut()
    refused = api.post("/api/v1/resources/", {"title": "New", "file": campus.upload()})
    for response in (refused, campus.browser_of(teacher).get(f"/resources/{kept.pk}/download/")):
        assert (response.status_code, AWAY in response.text) == (503, True)
    assert list(Resource.objects.all()) == [kept]
    assert campus.browser_of(teacher).get(f"/resources/{kept.pk}/").status_code == 200
    campus.run_jobs()
    assert Job.objects.get(name="resources.read_file").attempts == 0

    network.mend()
    Job.objects.update(due_at=timezone.now())
    campus.run_jobs()
    assert kept.file.text_pages.get().text == "amortisation"
    again = api.post("/api/v1/resources/", {"title": "New", "file": campus.upload()}).json()
    assert download(teacher, Resource(again["id"])).getvalue() == b"Some notes."


def test_a_store_that_did_not_answer_is_left_alone_for_a_moment(network, monkeypatch):
    monkeypatch.setattr(bucket, "QUIET_AFTER_FAULT", 0.5)
    network.cut()
    with pytest.raises(Unavailable):
        default_storage.exists("a")
    network.mend()
    with pytest.raises(Unavailable):
        default_storage.exists("a")
    time.sleep(0.5)
    assert not default_storage.exists("a")


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [("not-a-secret", "other", "SignatureDoesNotMatch"), ("/test-", "/absent-", None)],
)
def test_a_wrong_key_or_bucket_is_not_taken_for_missing_files(teacher, url, use, capsys, right, wrong, cause):
    resource = stored(teacher, "a.txt", b"words")
    use(url.replace(right, wrong))
    assert download(teacher, resource).status_code == 503
    if cause:
        with pytest.raises(CommandError):
            call_command("doctor")
        said = capsys.readouterr().out
        assert (cause in said, "is missing" in said) == (True, False)


def test_the_sweep_leaves_only_what_is_held(teacher, keys, s3, settings):
    kept, gone = stored(teacher, "a.txt", b"1"), stored(teacher, "b.png", documents.image())
    assert len(keys()) == 3
    gone.delete()
    StoredFile.objects.update(stored_at=timezone.now() - timedelta(days=2))
    name, folder = settings.BUCKET["bucket_name"], settings.BUCKET["location"]
    for key in (f"{folder}/cut-off", f"{folder}-of-another-portal/cut-off"):
        begun = s3.client.create_multipart_upload(Bucket=name, Key=key)["UploadId"]
        s3.client.upload_part(Bucket=name, Key=key, UploadId=begun, PartNumber=1, Body=b"part")

    def unfinished():
        return [upload["Key"] for upload in s3.client.list_multipart_uploads(Bucket=name)["Uploads"]]

    sweep_files(actor=SYSTEM)
    assert (keys(), len(unfinished())) == ({kept.file.storage_name}, 2)
    drop_unfinished_uploads(timezone.now() + timedelta(minutes=1))
    assert unfinished() == [f"{folder}-of-another-portal/cut-off"]


def test_a_worker_unpacks_a_large_zip_out_of_the_bucket(teacher, monkeypatch):
    monkeypatch.setattr(uploading, "MOST_ENTRIES_AWAITED", 2)
    entries = {f"Week {number}.bin": random.Random(number).randbytes(20_000) for number in (7, 2, 9)}
    sent = campus.api_of(teacher).post(
        "/api/v1/uploads/", {"file": campus.upload("course.zip", documents.archive(entries))}
    )
    assert "queued" in sent.text
    campus.run_jobs()
    assert Resource.objects.count() == 3
    assert download(teacher, Resource.objects.get(file_name="Week 7.bin")).getvalue() == entries["Week 7.bin"]


def test_a_roster_is_held_in_the_bucket_between_its_preview_and_its_import(admin, keys):
    browser = campus.browser_of(admin)
    roster = campus.upload("roster.csv", b"username\nann\n")
    address = browser.post("/manage/import/roster/", {"file": roster})["Location"]
    clear_abandoned(actor=SYSTEM)
    assert len(keys()) == 1
    assert [browser.post(address).status_code for _ in range(2)] == [200, 404]
    assert keys() == set()


@pytest.mark.django_db(transaction=True)
def test_doctor_misses_a_file_that_export_had_and_a_backup_brings_back(teacher, tmp_path, capsys):
    require_common_settings()
    resources = [stored(teacher, f"{number}.bin", b"%d" % number) for number in range(14)]
    call_command("export_data", tmp_path / "export")
    assert {path.name: path.read_text() for path in tmp_path.glob("export/files/*/*")} == {
        f"{number}.bin": str(number) for number in range(14)
    }
    call_command("backup", tmp_path / "backup.zip")

    default_storage.delete(resources[13].file.storage_name)
    assert "missing from the portal’s storage" in download(teacher, resources[13]).json()["detail"]
    with pytest.raises(CommandError, match="Faults to mend: 1"):
        call_command("doctor")
    assert "“13.bin”" in capsys.readouterr().out

    call_command("restore", tmp_path / "backup.zip", overwrite=True)
    assert download(teacher, resources[13]).getvalue() == b"13"


def test_a_new_database_does_not_take_over_a_bucket_that_holds_files(teacher):
    stored(teacher, "a.txt", b"words")
    with pytest.raises(Conflict, match="may be another portal's"):
        require_common_settings()
    call_command("adopt_settings")
    require_common_settings()
