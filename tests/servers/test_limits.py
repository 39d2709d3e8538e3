"""Input past a limit, sent to a real portal whose processes may grow and work only so much."""

import io
import os
import resource
import struct
import zipfile
import zlib
from pathlib import Path

import pytest

from tests.processes.portal import wait_for
from tests.resources.files import documents
from tests.servers.mishaps import Campus, running

MB = 2**20
MOST_GROWTH = 300 * MB
MOST_SECONDS = 5  # of processor time, which a busy machine does not stretch
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture(scope="module")
def campus(tmp_path_factory):
    campus = Campus(tmp_path_factory.mktemp("campus"), STUDYSHELF_WEB_PROCESSES="1")
    campus.fill(train=False)
    with running(campus):
        campus.check_reading()
        for pid in campus.processes("web"):
            most = (
                int(Path(f"/proc/{pid}/statm").read_text().split()[5]) * resource.getpagesize() + MOST_GROWTH
            )
            resource.prlimit(pid, resource.RLIMIT_DATA, (most, most))
        yield campus


@pytest.fixture(autouse=True)
def within_the_caps(campus):
    def seconds(pids):
        figures = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
        return sum(int(each[11]) + int(each[12]) for each in figures) / os.sysconf("SC_CLK_TCK")

    web = campus.processes("web")
    before = seconds(web)
    yield
    assert seconds(web) - before < MOST_SECONDS


def swollen(package, name, start, filling, megabytes):
    """The ZIP with one entry replaced by that much of the same."""
    result = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(package)) as old,
        zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for other in set(old.namelist()) - {name}:
            new.writestr(other, old.read(other))
        with new.open(name, "w") as entry:
            entry.writelines([start, *[filling * (MB // len(filling))] * megabytes])
    return result.getvalue()


def zeros(megabytes):
    return swollen(documents.archive({}), "zeros.txt", b"", b"\0", megabytes)


def png(side):
    """It claims that size, and holds the first row."""
    header = struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(bytes(4 * side + 1)), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("multipart/form-data; boundary=b", "that one upload may be"),
        ("application/json", "may be at most 10"),
    ],
)
def test_an_oversized_request_is_refused_before_its_body(campus, kind, cause):
    with campus.teacher.begin_post("resources/", kind, 2**33) as link:
        answer = link.makefile("rb").read().decode()
    assert (answer.split()[1], cause in answer) == ("413", True)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zeros(400), "100 times its own size"),
        (lambda: documents.archive({f"{n}": "" for n in range(30_000)}), "at most 1000 files"),
        (lambda: documents.archive({f"{n:0500}": "" for n in range(10_000)}), "at most 1000 files"),
    ],
    ids=["expands", "many entries", "long list"],
)
def test_a_zip_past_a_limit_is_refused_by_its_list_of_entries(campus, make, cause):
    answer = campus.teacher.send("a.zip", make())
    assert (answer.status_code, cause in answer.text) == (413, True)


def test_a_zip_inside_a_zip_stays_packed(campus):
    inner = zeros(100)
    (outcome,) = campus.teacher.send("a.zip", documents.archive({"inner.zip": inner})).json()
    assert campus.teacher.holds(outcome["resource"]["id"], inner)


def test_an_entry_that_is_larger_than_its_zip_says_is_refused_as_damaged(campus):
    liar = zeros(100).replace(struct.pack("<I", 100 * MB), struct.pack("<I", 100))
    (outcome,) = campus.teacher.send("a.zip", liar).json()
    assert (outcome["status"], outcome["message"]) == ("failed", "This file is damaged in the ZIP.")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.docx", lambda: swollen(documents.word("A"), "word/document.xml", b"<d>", b"<p/>", 100)),
        ("a.xlsx", lambda: swollen(documents.workbook(), SHEET, b"<worksheet>", b"<row/>", 100)),
        ("a.epub", lambda: swollen(documents.epub("A"), "book/chapter 0.xhtml", b"<html>", b"<p/>", 100)),
        ("a.png", lambda: png(10_000)),
        ("b.png", lambda: png(1_000_000)),
    ],
)
def test_a_file_too_big_to_read_is_kept_and_its_owner_told(campus, name, make):
    address = f"resources/{campus.teacher.upload(name, make())}/file/"
    wait_for(lambda: campus.teacher.api(address).json()["is_read"], seconds=50)  # Reading gives up after 60.
    assert "takes too much memory" in campus.teacher.api(address).json()["explanation"]


def one_row(cells):
    row = b'<worksheet><sheetData><row r="1">' + b"".join(b"<c><v>%d</v></c>" % n for n in range(cells))
    with zipfile.ZipFile(io.BytesIO(documents.workbook())) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    return documents.archive(parts | {SHEET: row + b"</row></sheetData></worksheet>"})


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"username" + b",ab" * 6_000_000, "thousands of columns"),
        (lambda: b"username\nann\n" * 50 + b"bo" + b',"ab"' * 3_000_000, "thousands of columns"),
        (lambda: one_row(1_000_000), "thousands of columns"),
        (lambda: documents.workbook(["username"], {"XFD": 1}), "thousands of columns"),
        (lambda: swollen(documents.workbook(), "xl/styles.xml", b"<s>", b"<x/>", 100), "times its own size"),
        (lambda: b"username\n" + b"a\n" * 5_000_000, "more than 50000 rows"),
        (lambda: b"username\n" + b"a" * 21 * MB, "larger than 20 MB"),
    ],
    ids=["wide header", "wide row", "wide sheet", "far cell", "expands", "long", "large"],
)
def test_a_roster_past_a_limit_is_refused_with_the_cause(campus, make, cause):
    answer = campus.admin.page("/manage/import/roster/", "POST", files={"file": ("class.csv", make())})
    assert cause in answer.text


def test_a_long_query_is_read_as_far_as_its_limit_and_a_longer_address_is_refused(campus):
    for query in ("bonds " * 1300, "学习" * 440, '"a ' * 1500, "xian" * 1900):
        for path in ("/search/", "/search/suggest/", "/resources/"):
            assert campus.student.page(path, params={"q": query}).status_code == 200
    assert campus.student.hits("bonds" + " " * 500 + "-bonds") == 1
    answer = campus.student.api("search/", params={"q": "bonds " * 10_000})
    assert (answer.status_code, "Request Line is too large" in answer.text) == (414, True)


def test_json_that_is_nested_without_end_is_refused(campus):
    headers = {"Content-Type": "application/json"}
    answer = campus.teacher.api("resources/", "POST", headers=headers, data=b"[" * MB)
    assert (answer.status_code, "nested too deeply" in answer.text) == (400, True)
