"""PostgreSQL and Redis go away under a portal and come back, and two workers get one job."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import psycopg
import pytest
import redis

from tests.processes.portal import COMMAND, family, wait_for
from tests.resources.files import documents
from tests.servers.mishaps import Campus, held_still, let_run_until, running
from tests.servers.servers import Postgres, Redis

READING, UNPACKING = "resources.read_file", "resources.unpack_zip"


@pytest.fixture(scope="module")
def campus(tmp_path_factory):
    with Postgres() as postgres, Redis() as broker:
        campus = Campus(
            tmp_path_factory.mktemp("campus"), DATABASE_URL=postgres.new_database(), REDIS_URL=broker.url
        )
        campus.postgres, campus.redis = postgres, broker
        campus.fill(train=False)
        with running(campus):
            yield campus


@pytest.fixture(autouse=True)
def no_process_ends(campus):
    yield
    campus.postgres.start()
    campus.redis.start()
    assert "restarting it" not in campus.log.read_text()


def uses_redis(campus):
    """Requests are counted there, and both workers wait there for nudges."""
    with redis.Redis.from_url(campus.redis.url) as client:
        counts = client.keys("*rate:*")
        client.delete("none", *counts)
        campus.student.api("resources/1/")
        return client.keys("*rate:*") and sum(each["cmd"] == "brpop" for each in client.client_list()) >= 2


def test_without_redis_everything_goes_on_and_it_is_used_again_when_it_is_back(campus):
    wait_for(lambda: uses_redis(campus))
    campus.redis.stop()
    campus.check_working("stopped")
    campus.redis.start()
    wait_for(lambda: uses_redis(campus))
    campus.check_working("restarted")


def test_a_redis_that_hangs_costs_a_timeout_once_and_not_for_each_request(campus):
    wait_for(lambda: uses_redis(campus))
    with held_still([campus.redis.process.pid]):
        answers = [campus.teacher.send(f"{n}.txt", f"waiting {n}".encode()) for n in range(10)]
        answers += [campus.student.rate(20, 1 + n % 5) for n in range(10)]
        assert {answer.status_code for answer in answers} == {200}
        # The timeout is a second, and each web process may meet it once.
        assert sum(answer.elapsed.total_seconds() >= 1 for answer in answers) < 10
        campus.check_working("hanging")
    wait_for(lambda: uses_redis(campus))


def test_a_redis_that_is_out_of_memory_stops_nothing(campus):
    with redis.Redis.from_url(campus.redis.url) as client:
        client.config_set("maxmemory", 1)
        try:
            campus.check_working("overflowing")
        finally:
            client.config_set("maxmemory", 0)
    wait_for(lambda: uses_redis(campus))


def test_without_postgresql_people_are_told_so_and_afterwards_nothing_is_lost(campus):
    with campus.pausing("worker quick") as worker:
        resource = campus.teacher.upload("a.pdf", documents.pdf("Convexity"))
        assert campus.student.rate(resource, 2).status_code == 200
        let_run_until(worker, lambda: campus.is_running(READING))
        assert not campus.student.hits("convexity")
        campus.postgres.kill()

    page, fragment = campus.student.page("/"), campus.student.page("/", headers={"HX-Request": "true"})
    for answer in (page, fragment, campus.student.rate(resource, 5), campus.teacher.send("b.txt", b"Lost")):
        assert (answer.status_code, answer.headers["Retry-After"]) == (503, "10")
        assert "cannot reach its data" in answer.text
        assert answer.elapsed.total_seconds() < 10  # which is how long the pool would wait
    assert campus.student.api("resources/").json()["code"] == "unavailable"
    assert campus.fetch("/healthz")[0] == 503
    wait_for(lambda: "Waiting for the database" in campus.log.read_text())

    campus.postgres.start()
    assert campus.student.api(f"resources/{resource}/rating/").json()["stars"] == 2
    campus.check_working("recovered")
    wait_for(lambda: campus.student.hits("convexity") == 1)


def test_a_postgresql_that_hangs_is_given_up_on_and_used_again_when_it_goes_on(campus):
    server = campus.postgres.process.pid
    assert campus.student.page("/").status_code == 200
    with held_still([server, *family(server)]), ThreadPoolExecutor() as crowd:
        asked = (partial(campus.student.page, "/"), partial(campus.student.rate, 20, 5))
        for answer in crowd.map(lambda ask: ask(), asked):
            assert (answer.status_code, answer.elapsed.total_seconds() < 20) == (503, True)
    campus.check_working("thawed")


def test_a_statement_of_a_request_is_given_up_on_when_no_answer_comes(campus):
    script = """
from django.db import OperationalError, connection, transaction
from portal.core.outages import outage_behind
from portal.core.postgres.base import Impatient
Impatient.patience = 0.5
try:
    with transaction.atomic():
        connection.cursor().execute("SELECT pg_sleep(5)")
except OperationalError as error:
    print(outage_behind(error).status)
print(connection.cursor().execute("SELECT 'again'").fetchone()[0])
"""
    assert campus.run("shell", "--no-imports", "-c", script).stdout.split() == ["503", "again"]


def test_of_two_requests_that_add_the_same_row_one_is_told_so(campus):
    course = {"code": "RACE1", "name": "Races"}
    with psycopg.connect(campus.environment["DATABASE_URL"]) as other, ThreadPoolExecutor() as crowd:
        other.execute(
            "INSERT INTO accounts_course (code, name, term, description) VALUES ('RACE1', 'First', '', '')"
        )
        answer = crowd.submit(campus.teacher.api, "courses/", "POST", json=course)
        wait_for(lambda: campus.count("pg_stat_activity WHERE wait_event = 'transactionid'"))
        other.commit()
        assert (answer.result().status_code, answer.result().json()["code"]) == (409, "conflict")


def test_nobody_notices_a_restart_of_postgresql_between_their_requests(campus):
    def statuses():
        with ThreadPoolExecutor(16) as crowd:
            return set(crowd.map(lambda _: campus.student.page("/resources/").status_code, range(48)))

    assert statuses() == {200}  # The pools are now full of connections that are about to die.
    campus.postgres.restart()
    assert statuses() == {200}


def test_a_job_that_two_workers_run_at_once_does_its_work_once(campus):
    unpacked, owed = "resources_resource WHERE import_id LIKE 'zip-%'", f"core_job WHERE name = '{UNPACKING}'"
    archive = documents.archive({f"{n}.mp4": "The same" for n in range(101)})
    with ExitStack() as stack:
        with campus.pausing("worker quick") as first:
            (outcome,) = campus.teacher.send("term.zip", archive, add_duplicates=True).json()
            let_run_until(first, lambda: campus.count(unpacked) and campus.is_unlocked())
            assert (outcome["status"], campus.count(unpacked) < 101) == ("queued", True)
            # To the others, a worker that stalls for longer than its lease is dead.
            campus.end_leases(UNPACKING)
            second = subprocess.Popen(
                [*COMMAND, "worker", "quick"], env=campus.environment, cwd=campus.folder
            )
            stack.enter_context(second)
            stack.callback(second.kill)
            wait_for(lambda: not campus.count(f"{owed} AND attempts = 1"))
        wait_for(lambda: not campus.count(owed) and campus.is_unlocked())
    campus.check_working("doubled")  # The first worker has got past that job too.
    assert campus.count(unpacked) == 101
    assert campus.count("resources_notification WHERE message LIKE '%is unpacked%'") == 1
