"""A small trained campus on a real portal, people who use it, and ways to catch its processes at work."""

import hashlib
import json
import os
import signal
import socket
import sqlite3
import time
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from urllib.parse import urlsplit

import psycopg
import requests

from tests.processes.portal import Portal, wait_for

PEOPLE = {"student": "finance0", "teacher": "lecturer", "admin": "admin"}
CSRF = "a" * 32


def fill(*, train):
    """In the portal's own shell. It leaves each person's token and session in the current folder."""
    from pathlib import Path

    from django.conf import settings

    from accounts.actors import SYSTEM
    from accounts.models import User
    from accounts.services.tokens import create_token
    from search.services.indexing import rebuild_index
    from tests import campus
    from tests.recommender import school

    school.build_school()
    campus.person("admin", role="admin")
    if train:
        school.recompute()
    rebuild_index(actor=SYSTEM)
    keys = {}
    for role, username in PEOPLE.items():
        user = User.objects.get(username=username)
        session = campus.browser_of(user).cookies[settings.SESSION_COOKIE_NAME]
        keys[role] = create_token(actor=SYSTEM, user=user, name="tests"), {session.key: session.value}
    Path("keys.json").write_text(json.dumps(keys))


class Person:
    def __init__(self, portal, role):
        self.portal = portal
        self.token, self.cookies = json.loads((portal.folder / "keys.json").read_text())[role]

    def _send(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            return session.request(
                method, self.portal.address + path, timeout=60, allow_redirects=False, **options
            )

    def page(self, path, method="GET", headers=None, **options):
        cookies, headers = self.cookies | {"csrftoken": CSRF}, {"X-CSRFToken": CSRF} | (headers or {})
        return self._send(method, path, cookies=cookies, headers=headers, **options)

    def api(self, path, method="GET", headers=None, **options):
        headers = {"Authorization": f"Bearer {self.token}"} | (headers or {})
        return self._send(method, f"/api/v1/{path}", headers=headers, **options)

    def begin_post(self, path, kind, length):
        """A connection on which a request's headers have been sent, and none of its body."""
        link = socket.create_connection(("127.0.0.1", urlsplit(self.portal.address).port), timeout=60)
        lines = [f"POST /api/v1/{path} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {self.token}"]
        lines += ["Connection: close", f"Content-Type: {kind}", f"Content-Length: {length}", "", ""]
        link.sendall("\r\n".join(lines).encode())
        return link

    def rate(self, resource, stars):
        return self.api(f"resources/{resource}/rating/", "PUT", json={"stars": stars})

    def send(self, name, content, **fields):
        return self.api("uploads/", "POST", files={"file": (name, content)}, data=fields)

    def upload(self, name, content):
        """The new resource's id."""
        response = self.send(name, content)
        assert response.status_code == 200, response.text
        (outcome,) = response.json()
        assert outcome["status"] == "added", outcome
        return outcome["resource"]["id"]

    def hits(self, words):
        response = self.api("search/", params={"q": words})
        assert response.status_code == 200, response.text
        return response.json()["count"]

    def holds(self, resource, content):
        downloaded = self.api(f"resources/{resource}/download/").content
        return hashlib.sha256(downloaded).digest() == hashlib.sha256(content).digest()


class Campus(Portal):
    """On SQLite and the embedded broker, unless `servers` name others."""

    def __init__(self, folder, **servers):
        super().__init__(folder)
        for name in ("DATABASE_URL", "REDIS_URL", "STORAGE_URL"):
            self.environment.pop(name, None)
        self.environment |= {"STUDYSHELF_WEB_PROCESSES": "2", **servers}
        self.home = folder / "home"

    def fill(self, *, train=True):
        self.run("shell", "-c", f"import {__name__} as module; module.fill(train={train})")

    def start(self, *arguments):
        super().start(*arguments)
        self.student, self.teacher, self.admin = (Person(self, role) for role in PEOPLE)

    def sql(self, statement):
        if url := self.environment.get("DATABASE_URL"):
            with psycopg.connect(url, autocommit=True) as database:
                cursor = database.execute(statement)
                return cursor.fetchall() if cursor.description else []
        with closing(sqlite3.connect(self.home / "studyshelf.sqlite3", timeout=30)) as database, database:
            return database.execute(statement).fetchall()

    def count(self, rows):
        return self.sql(f"SELECT count(*) FROM {rows}")[0][0]

    def is_unlocked(self):
        if "DATABASE_URL" in self.environment:
            return not self.count("pg_stat_activity WHERE backend_xid IS NOT NULL")
        with closing(sqlite3.connect(self.home / "studyshelf.sqlite3", timeout=0)) as database:
            with suppress(sqlite3.OperationalError):
                return bool(database.execute("BEGIN IMMEDIATE"))
            return False

    @contextmanager
    def pausing(self, title):
        """Those processes are held still, at a moment when they hold no lock that would stop the others too."""
        while True:  # An idle worker may just be making way for a fresh one.
            with held_still(pids := wait_for(lambda: self.processes(title))):
                let_run_until(pids, self.is_unlocked)
                if pids[0] in self.processes(title):
                    yield pids
                    return

    def is_running(self, job):
        return self.count(f"core_job WHERE name = '{job}' AND attempts > 0")

    def end_leases(self, job):
        """Saves waiting half a minute for it."""
        now = datetime.now(UTC).replace(tzinfo=None)
        self.sql(
            f"UPDATE core_job SET due_at = '{now}', nudged_at = NULL WHERE name = '{job}' AND attempts > 0"
        )

    def live_run(self):
        return self.sql("SELECT max(id) FROM recommender_run WHERE state = 'live'")[0][0]

    def retrain(self):
        assert self.admin.page("/manage/recommendations/runs/start/", "POST").status_code == 302

    def check_reading(self, resource=1):
        for path in ("/", "/resources/", f"/resources/{resource}/", "/search/?q=bonds"):
            assert self.student.page(path).status_code == 200, path
        assert self.student.api("recommendations/daily/").json()["results"]

    def check_working(self, word):
        """People can read, rate and upload, and the upload's text is found, once."""
        self.check_reading()
        resource = self.teacher.upload("notes.txt", word.encode())
        assert self.student.rate(resource, 4).status_code == 200
        assert self.student.holds(resource, word.encode())
        wait_for(lambda: self.student.hits(word))
        assert self.student.hits(word) == 1
        assert not self.count("core_job WHERE has_failed")


@contextmanager
def running(campus):
    try:
        campus.start()
        yield campus
    finally:
        campus.stop()
        print(campus.log.read_text()[-10_000:])  # noqa: T201 (pytest shows it if the test fails)


def signal_all(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


@contextmanager
def held_still(pids):
    assert pids
    signal_all(pids, signal.SIGSTOP)
    try:
        yield
    finally:
        signal_all(pids, signal.SIGCONT)


def let_run_until(pids, condition):
    """Processes that are held still go on a moment at a time, and are still again whenever `condition` is asked."""
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        signal_all(pids, signal.SIGCONT)
        time.sleep(0.02)
        signal_all(pids, signal.SIGSTOP)
