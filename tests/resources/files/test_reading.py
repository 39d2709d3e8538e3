import json
import subprocess
import sys

import pytest
from django.core.files.storage import default_storage

from resources.formats import sandbox
from resources.web.files import sending
from tests import campus
from tests.resources.files import documents


def stored(teacher, name, content, **more):
    resource = campus.resource(teacher, file=campus.upload(name, content), **more)
    campus.run_jobs()
    resource.refresh_from_db()
    return resource


@pytest.mark.parametrize(
    ("name", "content", "pages"),
    [
        ("a.pdf", documents.pdf("One", "", "Three"), {1: "One", 3: "Three"}),
        ("a.docx", documents.word("Bonds", "a < b", cells=["x", "y"]), {1: "Bonds\na < b\nx\ty"}),
        ("a.pptx", documents.slides("A", "B", body="Point", notes="Secret"), {1: "A\nPoint", 2: "B\nPoint"}),
        ("a.xlsx", documents.workbook(["Rate", 5], hidden="Answers"), {1: "Sheet\nRate\t5"}),
        ("a.epub", documents.epub("First", "Second"), {1: "First", 2: "Second"}),
        ("a.html", b"<style>p{}</style><div>One</div><div>Two &amp; three</div>", {1: "One\nTwo & three"}),
        ("a.srt", b"1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>Hello</i>\r\nthere\r\n", {1: "Hello there"}),
        ("a.md", b"# Title\n\nSome **bold** words", {1: "Title\nSome bold words"}),
        (
            "a.txt",
            "第一讲：数据结构与算法的基本概念".encode("gb18030"),
            {1: "第一讲：数据结构与算法的基本概念"},
        ),
        ("a.py", b"def f():\n\n    pass\n", {1: "def f():\n\n    pass"}),
        ("a.dat", bytes(range(256)), {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_format_yields_its_text(teacher, name, content, pages):
    resource = stored(teacher, name, content)
    found = campus.api_of(teacher).get(f"/api/v1/resources/{resource.pk}/text/").json()["results"]
    assert {page["number"]: page["text"] for page in found} == pages
    assert not teacher.notifications.exists()
    assert campus.browser_of(teacher).get(f"{resource.get_absolute_url()}?page=99").status_code == 200


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("a.pdf", documents.pdf("Text", locked=True), "password"),
        ("a.pdf", documents.image("PDF"), "OCR"),
        ("a.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("a.png", documents.image(size=(10_000, 10_000), mode="1"), "memory"),
    ],
    ids=["encrypted", "scanned", "damaged", "enormous"],
)
def test_an_unreadable_file_is_stored_and_its_owner_told_why_once(teacher, student, name, content, why):
    resource = stored(teacher, name, content)
    api, address = campus.api_of(teacher), f"/api/v1/resources/{resource.pk}/"
    teacher.notifications.update(is_read=True)
    api.patch(address, {"title": "Renamed"})
    assert api.get(f"{address}download/").getvalue() == content
    assert why in api.get(f"{address}file/").json()["explanation"]
    assert why in str(teacher.notifications.get())
    assert why in campus.browser_of(teacher).get(resource.get_absolute_url()).text
    assert why not in campus.browser_of(student).get(resource.get_absolute_url()).text


def test_reading_stops_at_its_limits_and_the_next_file_is_read(tmp_path):
    path = tmp_path / "long"
    path.write_text("x = [1, 2]\n" * 25_000)
    assert sandbox.read_contents(str(path), "py", sandbox.Limits(seconds=0.01)).problem == "too_slow"
    assert sandbox.read_contents(str(path), "py", sandbox.Limits(30, memory=2**20)).problem == "too_big"
    assert sandbox.read_contents(str(path), "txt").page_count > 20


def test_memory_is_watched_where_the_system_enforces_no_limit(tmp_path):
    (tmp_path / "long").write_text("x = [1, 2]\n" * 25_000)
    as_on_a_mac = (
        "import sys; from resources.formats import helper, plain; sys.platform = 'darwin'; helper.main()"
    )
    requests = [
        ["plain:read_text", [str(tmp_path / "long"), suffix], 30, most]
        for suffix, most in [("py", 1), ("txt", 2**30)]
    ]
    lines = "".join(json.dumps(request) + "\n" for request in requests)
    answers = subprocess.check_output([sys.executable, "-c", as_on_a_mac], input=lines, text=True)
    assert [json.loads(answer)[0] for answer in answers.splitlines()] == ["too_big", None]


@pytest.mark.parametrize("name", ["a.html", "a.svg", "a.js", "a.md"])
def test_an_uploaded_script_never_runs_as_the_portal(teacher, name):
    resource = stored(teacher, name, b"<p onclick='alert(1)'>Hi</p><script>alert(1)</script>")
    browser = campus.browser_of(teacher)
    page = browser.get(resource.get_absolute_url()).text
    assert "<script>alert" not in page
    assert "<p onclick" not in page
    download = browser.get(f"/resources/{resource.pk}/download/")
    assert download["Content-Disposition"].startswith("attachment")
    assert download["Content-Security-Policy"].startswith("sandbox;")
    assert download["Content-Type"] in ("application/octet-stream", "image/svg+xml", "text/markdown")


def test_a_download_keeps_its_chinese_name_and_counts_as_a_view(teacher, student):
    resource = campus.resource(teacher, file=campus.upload("第1讲 绪论.pdf"))
    response = campus.api_of(student).get(f"/api/v1/resources/{resource.pk}/download/")
    assert response["Content-Disposition"].endswith("utf-8''%E7%AC%AC1%E8%AE%B2%20%E7%BB%AA%E8%AE%BA.pdf")
    assert student.shelf.get().opened


def test_ranges_are_served_only_to_those_with_permission(teacher, student):
    content = bytes(range(250)) * 4
    resource = campus.resource(teacher, visibility="private", file=campus.upload("a.mp4", content))
    owner, other = campus.api_of(teacher), campus.api_of(student)
    for asked, status, body in [
        ("0-1", 206, content[:2]),
        ("-500", 206, content[500:]),
        ("990-5000", 206, content[990:]),
        ("1000-", 416, b""),
        ("5-2", 200, content),
    ]:
        request = {"path": f"/api/v1/resources/{resource.pk}/download/", "HTTP_RANGE": f"bytes={asked}"}
        response = owner.get(**request)
        assert (response.status_code, response.getvalue()) == (status, body)
        assert other.get(**request).status_code == 404


def test_a_range_is_ignored_where_it_means_nothing_and_a_player_gets_a_part_at_a_time(teacher, monkeypatch):
    monkeypatch.setattr(sending, "MOST_FOR_A_PLAYER", 100)
    api = campus.api_of(teacher)
    full, empty = (
        f"/api/v1/resources/{campus.resource(teacher, file=campus.upload('a.mp4', content)).pk}/download/"
        for content in (bytes(1000), b"")
    )
    assert api.head(full, headers={"Range": "bytes=0-1"}).status_code == 200
    assert api.get(empty, headers={"Range": "bytes=-5"}).status_code == 200
    assert api.get(full, headers={"If-Unmodified-Since": "Sat, 01 Jan 2000 00:00:00 GMT"}).status_code == 200
    for asked, destination, given in [
        ("50-", "video", "50-149"),
        ("50-", "", "50-999"),
        ("0-499", "video", "0-499"),
    ]:
        response = api.get(full, headers={"Range": f"bytes={asked}", "Sec-Fetch-Dest": destination})
        assert response["Content-Range"] == f"bytes {given}/1000"
        assert (response["Cache-Control"] == "no-store") == bool(destination)


def test_an_earlier_version_can_be_downloaded_and_read(teacher):
    resource = stored(teacher, "a.txt", b"Old words")
    api, address = campus.api_of(teacher), f"/api/v1/resources/{resource.pk}/"
    api.post(f"{address}versions/", {"file": campus.upload("b.txt", b"New words")})
    assert api.get(f"{address}download/?version=1").getvalue() == b"Old words"
    assert api.get(f"{address}download/?version=3").status_code == 404
    for page in ("read/?version=1", "versions/1/"):
        assert "Old words" in campus.browser_of(teacher).get(f"/resources/{resource.pk}/{page}").text


def test_a_lost_thumbnail_is_made_again(teacher):
    resource = stored(teacher, "a.pdf", documents.pdf("One"))
    default_storage.delete(f"{resource.file.previews_folder}/thumbnail.webp")
    assert campus.browser_of(teacher).get(f"/resources/{resource.pk}/thumbnail/").content[8:12] == b"WEBP"
