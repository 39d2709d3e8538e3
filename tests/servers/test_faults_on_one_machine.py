"""Processes are killed, files damaged and the disk filled under a portal on SQLite and the embedded broker."""

import os
import random
import shutil
import signal
import subprocess
import threading
from contextlib import suppress

import pytest
import requests

from tests.processes.portal import COMMAND, wait_for
from tests.resources.files import documents
from tests.servers.mishaps import Campus, held_still, let_run_until, running, signal_all

READING, STEP = "resources.read_file", "recommender.run_step"


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    campus = Campus(tmp_path_factory.mktemp("filled"))
    campus.fill()
    return campus.folder


@pytest.fixture
def campus(filled, tmp_path):
    with running(Campus(shutil.copytree(filled, tmp_path / "campus"))) as campus:
        yield campus


def handouts(count):
    """Alike, so that there is little to read, and only the job itself can keep them from being added twice."""
    return documents.archive({f"{n}.txt": "Handout" for n in range(count)})


def test_a_web_server_that_is_killed_in_an_upload_keeps_the_one_before_and_nothing_of_this(campus):
    earlier, talk = campus.teacher.upload("a.txt", b"Earlier"), random.Random(1).randbytes(8 * 2**20)
    request = requests.Request("POST", campus.address, files={"file": ("talk.mp4", talk)}).prepare()
    with campus.teacher.begin_post("uploads/", request.headers["Content-Type"], len(request.body)) as link:
        link.sendall(request.body[: 4 * 2**20])
        wait_for(lambda: any(part.stat().st_size > 2**20 for part in (campus.home / "incoming").iterdir()))
        signal_all(campus.processes("web"), signal.SIGKILL)
        with suppress(ConnectionResetError):
            assert link.recv(1) == b""

    assert campus.student.holds(earlier, b"Earlier")
    assert campus.count("resources_storedfile") == 1
    assert campus.student.holds(campus.teacher.upload("talk.mp4", talk), talk)


def test_a_worker_killed_in_reading_and_an_indexer_killed_in_indexing_leave_everything_found_once(campus):
    rows = "".join(f"{n},Annuities part {n}\n" for n in range(1200))
    (campus.folder / "resources.csv").write_text(f"id,title\n{rows}")
    with campus.pausing("worker quick") as worker:
        campus.teacher.upload("a.pdf", documents.pdf("One", "Amortisation"))
        let_run_until(worker, lambda: campus.is_running(READING))
        signal_all(worker, signal.SIGKILL)
    assert campus.count("resources_textpage") == 0
    campus.end_leases(READING)

    with campus.pausing("indexer") as indexer:
        campus.run("import_data", ".")
        let_run_until(indexer, lambda: campus.student.hits("annuities"))
        signal_all(indexer, signal.SIGKILL)
    assert campus.student.hits("annuities") < 1200

    wait_for(lambda: campus.student.hits("annuities") >= 1200 and campus.student.hits("amortisation"))
    assert (campus.student.hits("annuities"), campus.student.hits("amortisation")) == (1200, 1)
    assert campus.count("resources_textpage") == 2


def test_a_run_goes_on_where_its_worker_was_killed_and_the_old_one_serves_meanwhile(campus):
    before = campus.live_run()
    fitting = f"core_job WHERE name = '{STEP}' AND attempts > 0 AND arguments LIKE '%fit %'"
    with campus.pausing("worker training") as worker:
        campus.retrain()
        let_run_until(worker, lambda: campus.count(fitting))
        signal_all(worker, signal.SIGKILL)
    campus.check_reading()
    assert (campus.count(fitting), campus.live_run()) == (1, before)

    campus.end_leases(STEP)
    wait_for(lambda: campus.live_run() != before)
    assert campus.sql("SELECT state, error FROM recommender_run ORDER BY id") == [
        ("retired", ""),
        ("live", ""),
    ]
    campus.check_reading()


def test_a_portal_that_is_killed_whole_keeps_all_it_acknowledged_and_finishes_what_it_had_begun(campus):
    acknowledged = {}

    def upload_and_rate():
        with suppress(requests.RequestException):
            for n in range(500):
                resource = campus.teacher.upload(f"{n}.txt", f"gazette {n}".encode())
                assert campus.student.rate(resource, 5).status_code == 200
                acknowledged[n] = resource

    writer = threading.Thread(target=upload_and_rate)
    writer.start()
    wait_for(lambda: len(acknowledged) >= 3)
    everything = [campus.process.pid, *campus.processes()]
    assert campus.teacher.send("term.zip", handouts(101), add_duplicates=True).json()[0]["status"] == "queued"
    unpacked = "resources_resource WHERE import_id LIKE 'zip-%'"
    with held_still(everything):
        let_run_until(everything, lambda: campus.count(unpacked))
        signal_all(everything, signal.SIGKILL)
    writer.join()
    campus.process.wait()
    assert len(acknowledged) < 500
    assert campus.count(unpacked) < 101

    # Nothing is hurried here: the dead worker's lease runs out by itself.
    campus.start()
    for n, resource in acknowledged.items():
        assert campus.student.holds(resource, f"gazette {n}".encode())
        assert campus.student.api(f"resources/{resource}/").json()["rating_count"] == 1
    wait_for(lambda: not campus.count("core_job WHERE NOT is_periodic AND queue = 'quick'"))
    wait_for(lambda: campus.student.hits("handout") >= 101)
    assert campus.student.hits("handout") == campus.count(unpacked) == 101
    assert campus.student.hits("gazette") - len(acknowledged) in (0, 1)  # One may have lost only its answer.
    assert campus.sql("PRAGMA integrity_check") == [("ok",)]


def test_people_write_while_a_large_import_runs_and_the_portal_finishes_one_that_is_killed(campus):
    events = 40_000
    rows = "".join(f"u{n % 500},r{n % 97},{1_700_000_000 + n}\n" for n in range(events))
    (campus.folder / "events.csv").write_text(f"user,resource,time\n{rows}")
    imported = "resources_event WHERE time < '2024-01-01'"
    wait_for(lambda: campus.count("core_heartbeat"))
    importer = subprocess.Popen([*COMMAND, "import_data", "."], env=campus.environment, cwd=campus.folder)
    try:
        with held_still([importer.pid]):
            let_run_until([importer.pid], lambda: campus.count(imported) and campus.is_unlocked())
            assert campus.student.rate(20, 2).status_code == 200
            importer.kill()
    finally:
        importer.kill()
        importer.wait()
    assert campus.count(imported) < events

    campus.end_leases("portal.finish_import")
    wait_for(lambda: not campus.count("core_job WHERE name = 'portal.finish_import'"))
    assert campus.count(imported) == events
    learners = campus.sql("SELECT sum(learner_count) FROM resources_resource WHERE import_id IS NOT NULL")
    assert learners == [(len({(n % 500, n % 97) for n in range(events)}),)]


def test_the_portal_works_on_and_mends_its_broker_and_its_index(campus):
    broker = campus.home / "broker.sqlite3"
    campus.check_working("before")
    broker.write_bytes(random.Random(1).randbytes(broker.stat().st_size))
    campus.check_working("scrambled")
    wait_for(lambda: broker.exists() and broker.read_bytes().startswith(b"SQLite format 3"))

    # Root may write to any file, but nobody can write to a folder as if it were one.
    with held_still(campus.processes()):
        broker.unlink()
        broker.mkdir()
    campus.check_working("unwritable")
    broker.rmdir()
    wait_for(broker.is_file)

    with held_still(campus.processes("indexer")):
        for path in (campus.home / "index").glob("*/*"):
            path.write_bytes(path.read_bytes()[:40])
        campus.check_reading()
    campus.check_working("truncated")
    wait_for(lambda: [campus.student.hits(word) for word in ("finance", "before")] == [18, 1])
    assert "restarting it" not in campus.log.read_text()


def test_a_damaged_model_is_fetched_again_or_else_students_get_plain_lists_until_it_is_trained_again(campus):
    def read_with_new_lists():
        for _ in range(3):  # so that each web process is likely to have its turn
            campus.sql("DELETE FROM recommender_studentlists")
            campus.check_reading()

    before = campus.live_run()
    (copy,), (stored,) = (list((campus.home / folder).rglob("daily")) for folder in ("cache", "files"))
    read_with_new_lists()
    with campus.pausing("worker training"):
        os.truncate(copy, 100)  # under the processes that have it in memory
        read_with_new_lists()
        assert (campus.live_run(), copy.read_bytes()) == (before, stored.read_bytes())

        for path in (stored, copy):
            path.write_bytes(random.Random(1).randbytes(path.stat().st_size))
        read_with_new_lists()
        assert campus.sql(f"SELECT state FROM recommender_run WHERE id = {before}") == [("damaged",)]
    wait_for(campus.live_run)
    read_with_new_lists()


@pytest.fixture
def small_disk(tmp_path):
    if os.geteuid():
        pytest.skip("Only root can mount a disk to fill.")
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", tmp_path], check=True)
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill_up(path):
    with path.open("ab", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(2**16))
    assert shutil.disk_usage(path).free == 0


def test_on_a_full_disk_people_read_on_are_told_why_they_cannot_write_and_lose_nothing(
    filled, small_disk, tmp_path_factory
):
    campus = Campus(shutil.copytree(filled, tmp_path_factory.mktemp("beside") / "campus"))
    shutil.move(campus.home, small_disk)
    campus.home.symlink_to(small_disk / "home")
    with running(campus):
        too_much = campus.teacher.send("talk.mp4", bytes(shutil.disk_usage(small_disk).free - 2**20))
        assert (too_much.status_code, campus.student.rate(19, 5).status_code) == (507, 200)

        with campus.pausing("worker quick"):
            waiting = campus.teacher.upload("a.txt", b"Perpetuity")
            # The log of writes must have no room left inside it either.
            wait_for(lambda: campus.sql("PRAGMA wal_checkpoint(TRUNCATE)")[0][0] == 0)
            fill_up(small_disk / "ballast")

        def is_refused():
            fill_up(small_disk / "ballast")
            return campus.student.rate(20, 3).status_code != 200

        wait_for(is_refused)
        refusals = [
            campus.student.rate(21, 3),
            campus.student.page("/resources/21/rate/", "POST", data={"stars": 3}),
            campus.teacher.send("b.txt", b"Refused"),
        ]
        assert [(each.status_code, "disk is full" in each.text) for each in refusals] == [(507, True)] * 3
        campus.check_reading(resource=22)
        assert campus.student.holds(waiting, b"Perpetuity")

        (small_disk / "ballast").unlink()
        campus.check_working("afterwards")
        wait_for(lambda: campus.student.hits("perpetuity") == 1)
        assert [campus.student.api(f"resources/{n}/rating/").status_code for n in (19, 21)] == [200, 404]
        assert campus.sql("PRAGMA integrity_check") == [("ok",)]
