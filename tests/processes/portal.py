"""A real portal, in processes of its own, for tests to talk to."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import psycopg

ROOT = Path(__file__).resolve().parents[2]
APPS = ("portal", "accounts", "resources", "search", "recommender")
# STUDYSHELF_COMMAND points these tests at an installed copy instead of the checkout.
INSTALLED = os.environ.get("STUDYSHELF_COMMAND")
COMMAND = [INSTALLED] if INSTALLED else [sys.executable, str(ROOT / "manage.py")]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result


def processes():
    """Every living process's parent and command, by its id."""
    listing = subprocess.run(
        ["ps", "-A", "-ww", "-o", "pid=,ppid=,stat=,args="], capture_output=True, text=True
    )
    rows = (line.split(maxsplit=3) for line in listing.stdout.splitlines())
    return {
        int(pid): (int(parent), command) for pid, parent, state, command in rows if not state.startswith("Z")
    }


def family(pid, living=None):
    """The commands of all that it has started, and that those have, by their ids."""
    living = living or processes()
    children = {child: command for child, (parent, command) in living.items() if parent == pid}
    return children | {
        member: command for child in children for member, command in family(child, living).items()
    }


class Portal:
    """Commands run in `folder`, which holds the home. With DATABASE_URL set, in a new database on that server."""

    def __init__(self, folder):
        self.folder, self.process = folder, None
        self.environment = os.environ | {"STUDYSHELF_HOME": str(folder / "home")}
        self.environment.pop(
            "PYTHONDONTWRITEBYTECODE", None
        )  # Or each process would compile the project anew.

    def run(self, *arguments, check=True):
        done = subprocess.run(
            [*COMMAND, *arguments], env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0 or not check, done.stderr
        return done

    def launch(self, *arguments):
        self.log = self.folder / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*COMMAND, *arguments], env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )

    def start(self, how="serve"):
        self.launch(how, "--port", "0")
        self.address = self.printed(r"http://127\.0\.0\.1:\d+")
        assert self.fetch("/healthz")[0] == 200

    def processes(self, title=""):
        """The ids of those under `serve` with a title such as "web", "indexer", "worker" or "worker quick"."""
        members = family(self.process.pid).items()  # Celery gives its workers titles of its own.
        return [
            pid
            for pid, named in members
            if f"studyshelf {title}" in named.replace("celeryd:", "studyshelf worker")
        ]

    def printed(self, pattern):
        def found():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(pattern, self.log.read_text())

        return wait_for(found)[0]

    def fetch(self, path, data=None, **headers):
        try:
            with urlopen(Request(self.address + path, data, headers), timeout=90) as response:
                return response.status, response.read().decode(errors="replace")
        except HTTPError as error:
            return error.code, error.read().decode()

    def api(self, token, path, data=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        status, body = self.fetch(f"/api/v1/{path}", data and json.dumps(data).encode(), **headers)
        assert status < 300, body
        return json.loads(body)

    def token(self, username):
        return self.run("token", username).stdout.strip()

    def stop(self, how=signal.SIGINT):
        if self.process and self.process.poll() is None:
            self.process.send_signal(how)
            self.process.wait(30)


@contextmanager
def portal_in(folder):
    portal = Portal(folder)
    with _own_database(portal.environment):
        try:
            yield portal
        finally:
            portal.stop()


@contextmanager
def _own_database(environment):
    if not (server := environment.get("DATABASE_URL")):
        yield
        return
    name = f"test_{uuid.uuid4().hex}"
    environment["DATABASE_URL"] = urlsplit(server)._replace(path=f"/{name}").geturl()
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
