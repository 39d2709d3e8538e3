import os
import re
import signal
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest
from django.core.management import CommandError, call_command, get_commands

from tests.processes.portal import APPS, family, portal_in, processes, wait_for

ON_THE_MIGRATED = pytest.mark.xdist_group("migrated")


@pytest.fixture
def portal(tmp_path):
    with portal_in(tmp_path) as portal:
        yield portal


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    """For tests that leave nothing in it, since making the tables takes longer than they do."""
    with portal_in(tmp_path_factory.mktemp("migrated")) as portal:
        portal.run("migrate")
        yield portal


def test_serve_is_safe_by_default_does_its_jobs_revives_a_child_and_stops_whole(portal):
    # A user's own folder of this name must not be taken for ours.
    (portal.folder / "search").mkdir()
    (portal.folder / "search" / "__init__.py").write_text("raise SystemExit('shadowed')")
    (portal.folder / "users.csv").write_text("username,role\nwang,teacher\n")
    portal.start()

    assert portal.fetch(urlsplit(portal.printed(r"http://\S+/setup/\S+")).path)[0] == 200
    assert "Enter as an admin" not in portal.fetch("/sign-in/")[1]
    assert "DEBUG" not in portal.fetch("/nowhere/")[1]
    for path in ("/healthz", "/sign-in/", "/static/css/base.css"):  # as a monitor asks
        with urlopen(Request(portal.address + path, method="HEAD")) as response:
            assert int(response.headers["Content-Length"]) > 0
    assert "WARNING" not in portal.log.read_text()
    status, text = portal.fetch("/healthz", Host="elsewhere.example")
    assert (status, "STUDYSHELF_URL" in text) == (400, True)
    assert (portal.folder / "home").stat().st_mode & 0o077 == 0
    assert [
        file.name for file in portal.folder.glob("home/studyshelf.sqlite3*") if file.stat().st_mode & 0o077
    ] == []
    assert "already running" in portal.run("serve", "--port", "0", check=False).stderr

    (worker,) = portal.processes("worker quick")
    os.kill(worker, signal.SIGKILL)
    portal.run("import_data", ".")
    token = portal.token("wang")
    form = b'--b\r\nContent-Disposition: form-data; name="%s"%s\r\n\r\n%s\r\n'
    body = (
        form % (b"title", b"", b"Notes")
        + form % (b"file", b'; filename="a.txt"', b"amortisation")
        + b"--b--\r\n"
    )
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "multipart/form-data; boundary=b"}
    assert portal.fetch("/api/v1/resources/", body, **headers)[0] == 201
    wait_for(lambda: portal.api(token, "search/?q=amortisation")["count"] == 1)

    members = family(portal.process.pid)
    assert len(portal.processes("web")) >= 3
    portal.stop()
    assert portal.process.returncode == 0
    wait_for(lambda: not members.keys() & processes().keys(), 10)
    assert "Traceback" not in portal.log.read_text()


@ON_THE_MIGRATED
def test_no_child_outlives_a_killed_supervisor(migrated):
    migrated.start()
    members = family(migrated.process.pid)
    assert len(members) >= 5
    migrated.stop(signal.SIGKILL)
    wait_for(lambda: not members.keys() & processes().keys(), 30)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("STUDYSHELF_URL", "shelf.example.edu"),
        ("DATABASE_URL", "mysql://host/db"),
        ("STORAGE_URL", "/srv/files"),
        ("REDIS_URL", "localhost:6379"),
        ("STUDYSHELF_QUOTA_MB", "50 GB"),
        ("STUDYSHELF_TIME_ZONE", "Beijing"),
        ("STUDYSHELF_PROXIES", "nginx"),
        ("STUDYSHELF_LOG_LEVEL", "loud"),
        ("OIDC_ISSUER", "http://127.0.0.2"),
    ],
)
def test_a_wrong_setting_is_named_in_one_line(portal, variable, value):
    portal.environment[variable] = value
    (line,) = portal.run("check", check=False).stderr.splitlines()
    assert variable in line


@pytest.mark.parametrize("value", ["mail.example.edu:587", "smtp://", "smtp://mail.example.edu:submission"])
def test_a_wrong_mail_server_is_named_in_one_line(portal, value):
    portal.environment |= {"STUDYSHELF_URL": "https://shelf.example.edu", "EMAIL_URL": value}
    (line,) = portal.run("check", check=False).stderr.splitlines()
    assert "EMAIL_URL must look like" in line


def test_the_command_alone_lists_the_portals_commands_and_not_all_of_djangos(portal):
    listed = set(re.findall(r"^  (\w+)", portal.run().stdout, re.MULTILINE))
    ours = {name for name, app in get_commands().items() if app in APPS}
    assert listed ^ ours == {"changepassword", "createsuperuser", "indexer", "makemessages", "web"}


@ON_THE_MIGRATED
def test_what_every_process_loads_holds_no_large_library(migrated):
    loaded = "import sys; print(*{'boto3', 'celery', 'numpy', 'scipy'} & sys.modules.keys())"
    assert migrated.run("shell", "--no-imports", "-c", loaded).stdout.strip() == ""


def test_djangos_deployment_check_is_clean_with_an_https_address(portal):
    portal.environment["STUDYSHELF_URL"] = "https://shelf.example.edu"
    assert "no issues" in portal.run("check", "--deploy", "--fail-level", "WARNING").stdout


@ON_THE_MIGRATED
def test_a_portal_that_would_not_believe_its_proxy_does_not_start(migrated, monkeypatch):
    monkeypatch.setitem(migrated.environment, "STUDYSHELF_URL", "https://shelf.example.edu")
    assert "STUDYSHELF_PROXIES" in migrated.run("serve", "--host", "127.0.0.2", check=False).stderr


def test_the_demos_home_is_not_served_on_a_network(settings):
    settings.DEMO = True
    with pytest.raises(CommandError, match="anyone can be an admin"):
        call_command("serve", host="127.0.0.2", workers=0)


def test_an_upgrade_first_copies_the_sqlite_file_and_an_older_version_leaves_a_newer_home_alone(portal):
    portal.environment.pop("DATABASE_URL", None)
    portal.run("migrate", "accounts", "0001_initial")
    assert "Upgrading the database" in portal.run("doctor").stderr
    (copy,) = (portal.folder / "home" / "backups").iterdir()
    with closing(sqlite3.connect(copy)) as before:
        assert before.execute("SELECT count(*) FROM accounts_role").fetchone() == (0,)

    with closing(sqlite3.connect(portal.folder / "home" / "studyshelf.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('accounts', '0099_later', '2030-01-01')"
        )
    assert "another version" in portal.run("serve", check=False).stderr
