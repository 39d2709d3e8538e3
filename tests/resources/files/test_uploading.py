import hashlib
import io
import json
import os
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.utils import timezone

from accounts.actors import SYSTEM
from portal.core.home import home_folder, tidy_home
from portal.core.jobs import JOB_TYPES
from portal.core.models import Job
from resources.formats.names import propose
from resources.models import Resource, StoredFile, Subject
from resources.services.sweeping import sweep_files
from resources.services.uploading import UNPACKING_JOB
from tests import campus
from tests.resources.files import documents


@pytest.fixture(autouse=True)
def incoming(settings):
    settings.FILE_UPLOAD_TEMP_DIR = home_folder("incoming")
    return settings.FILE_UPLOAD_TEMP_DIR


def send(user, name, content, **fields):
    return campus.api_of(user).post("/api/v1/uploads/", {"file": campus.upload(name, content), **fields})


def test_names_propose_titles_sections_and_an_order():
    paths = ["c/第十讲/a.pdf", "c/第二讲/time-value-2027-01.pdf", "c/第二讲/~$a.docx", "c/Syllabus.pdf"]
    assert [(each.folder, each.title) for each in propose(paths)] == [
        ("", "Syllabus"),
        ("第二讲", "Time value 2027-01"),
        ("第十讲", "A"),
    ]


def test_a_windows_zip_gives_readable_names_no_clutter_and_names_its_bad_entry(teacher):
    names = ["第一周/第1讲 绪论.txt", "第二周/习题.txt", "第二周/坏.txt"]
    stand_ins = [str(n) * len(name.encode("gbk")) for n, name in enumerate(names, 1)]
    entries = dict(zip(stand_ins, ["one", "two", "SPOILT"], strict=True))
    content = documents.archive(entries | {"__MACOSX/x.txt": "x", ".DS_Store": "x"}, compression=0)
    for stand_in, name in zip(stand_ins, names, strict=True):
        content = content.replace(stand_in.encode(), name.encode("gbk"))
    course = campus.course(teacher)
    outcomes = send(teacher, "课件.zip", content.replace(b"SPOILT", b"spoilt"), course=course.pk).json()
    assert {each["path"]: each["status"] for each in outcomes} == dict(
        zip(names, ["added", "added", "failed"], strict=True)
    )
    assert set(Resource.objects.values_list("placements__section__title", "title", "file_name")) == {
        ("第一周", "第1讲 绪论", "第1讲 绪论.txt"),
        ("第二周", "习题", "习题.txt"),
    }


def test_a_zip_that_expands_hugely_or_holds_too_many_files_is_refused_whole(teacher):
    for entries in ({"a.txt": bytes(51 * 2**20)}, {f"{n}.txt": "x" for n in range(1001)}):
        assert send(teacher, "a.zip", documents.archive(entries)).status_code == 413
    assert send(teacher, "a.zip", b"no archive").status_code == 400
    assert not StoredFile.objects.exists()


def test_a_large_zip_is_unpacked_by_a_worker_once_however_often_its_job_runs(teacher, student, monkeypatch):
    monkeypatch.setattr("resources.services.uploading.MOST_ENTRIES_AWAITED", 3)
    entries = {f"Week 1/{n}.txt": "The same" for n in range(3)} | {"Week 2/none.txt": ""}
    course, subject = campus.course(teacher, student), Subject.objects.create(name="Finance")
    audience = {"courses": [course.pk], "release_at": "2020-01-01T00:00Z"}
    fields = {"course": course.pk, "subject": subject.pk, "add_duplicates": True, **audience}
    (outcome,) = send(teacher, "term.zip", documents.archive(entries), **fields).json()
    assert (outcome["status"], Resource.objects.count()) == ("queued", 0)

    owed = Job.objects.get(name=UNPACKING_JOB)
    for _ in range(2):
        JOB_TYPES[owed.name].run(**json.loads(owed.arguments))
    made = Resource.objects.visible_to(student).filter(subject=subject, placements__section__title="Week 1")
    assert made.filter(visibility="private").count() == Resource.objects.count() == 3
    assert [str(each) for each in teacher.notifications.all()] == [
        "“term.zip” is unpacked. Added: 3. Already there: 0. Failed: 1.",
        "“Week 2/none.txt” was not added. This file is empty.",
    ]


def test_an_upload_into_a_course_is_for_its_class_unless_the_sender_says_otherwise(teacher, student):
    course = campus.course(teacher, student)
    for name, fields in {
        "Course": {"course": course.pk},
        "Section": {"section": course.sections.create(title="Week 1").pk},
        "Draft": {"course": course.pk, "visibility": "private"},
        "Open": {"course": course.pk, "visibility": "campus"},
    }.items():
        send(teacher, f"{name}.txt", name.encode(), **fields)
    seen = [sorted(map(str, Resource.objects.visible_to(user))) for user in (student, campus.person("other"))]
    assert seen == [["Course", "Open", "Section"], ["Open"]]


def test_a_duplicate_is_named_only_if_the_uploader_may_see_it(teacher):
    campus.resource(
        campus.person("other", role="teacher"), visibility="private", file=campus.upload("a", b"Key")
    )
    first, second = (send(teacher, "mine.txt", b"Key").json()[0] for _ in range(2))
    assert (first["status"], first["message"]) == ("added", "")
    assert (second["status"], second["resource"]) == ("duplicate", first["resource"])
    assert send(teacher, "mine.txt", b"Key", add_duplicates=True).json()[0]["status"] == "added"


def test_the_form_works_without_scripts(teacher):
    files = [campus.upload("a.txt", b"1"), campus.upload("a.txt", b"2")]
    files.append(campus.upload("b.zip", documents.archive({"Labs/c.txt": "3"})))
    fields = {"files": files, "type": "tool", "visibility": "campus", "tags": "bonds"}
    campus.browser_of(teacher).post("/teach/upload/", fields)
    made = sorted(Resource.objects.values_list("title", "tags"))
    assert made == [("A", ["bonds"]), ("A", ["bonds"]), ("C", ["bonds", "Labs"])]


def test_size_and_quota_are_limited(teacher, settings):
    settings.LARGEST_FILE, settings.UPLOAD_QUOTA = 10, 15
    statuses = [send(teacher, "a.txt", b"x" * size).status_code for size in (11, 10, 6, 10, 5)]
    assert statuses == [413, 200, 413, 200, 200]


@pytest.mark.parametrize(
    ("client_of", "path"), [(campus.api_of, "/api/v1/resources/"), (campus.browser_of, "/teach/new/")]
)
def test_an_oversized_body_is_refused_by_its_length(teacher, client_of, path):
    response = client_of(teacher).generic("POST", path, b"x", MULTIPART_CONTENT, CONTENT_LENGTH=str(2**40))
    assert response.status_code == 413


@pytest.mark.parametrize("lost", [2 * 2**20, 90], ids=["in the file", "before the audience"])
def test_a_dropped_connection_leaves_nothing_and_a_retry_has_the_right_checksum(teacher, incoming, lost):
    content, api = b"0123456789" * 400_000, campus.api_of(teacher)
    fields = {"title": "Talk", "file": campus.upload("a.mp4", content), "visibility": "private"}
    body = encode_multipart(BOUNDARY, fields)
    request = ("POST", "/api/v1/resources/", body, MULTIPART_CONTENT)
    assert api.generic(*request, **{"wsgi.input": io.BytesIO(body[:-lost])}).status_code == 400
    assert [*Resource.objects.all(), *StoredFile.objects.all(), *incoming.iterdir()] == []
    assert api.generic(*request).json()["file"]["sha256"] == hashlib.sha256(content).hexdigest()


def test_the_sweep_takes_only_what_is_old_and_unheld(teacher, incoming):
    kept, twin, gone, fresh = (
        campus.resource(teacher, file=campus.upload(name, content))
        for name, content in [("a.txt", b"1"), ("a.md", b"1"), ("b.png", documents.image()), ("c.txt", b"3")]
    )
    campus.run_jobs()
    files = [each.file for each in (kept, twin, gone, fresh)]
    StoredFile.objects.exclude(pk=fresh.file_id).update(stored_at=timezone.now() - timedelta(days=2))
    Resource.objects.exclude(pk=kept.pk).delete()
    for name in ("stale", "arriving"):
        (incoming / name).touch()
    os.utime(incoming / "stale", (0, 0))
    sweep_files(actor=SYSTEM)
    tidy_home()
    assert set(StoredFile.objects.all()) == {files[0], files[3]}
    assert [default_storage.exists(file.storage_name) for file in files] == [True, True, False, True]
    assert not default_storage.exists(files[2].previews_folder)
    assert [path.name for path in incoming.iterdir()] == ["arriving"]


def test_importing_a_folder_twice_adds_it_once(teacher, student, tmp_path):
    campus.course(teacher, student)
    (tmp_path / "Week 1").mkdir()
    (tmp_path / "Week 1" / "bond_pricing.txt").write_text("Coupons")
    for _ in range(2):
        call_command("import_files", tmp_path, owner="teacher", course="fin201")
    made = Resource.objects.visible_to(student).values_list(
        "title", "placements__section__title", "visibility"
    )
    assert list(made) == [("Bond pricing", "Week 1", "private")]
