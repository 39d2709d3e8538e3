"""Two web hosts and two worker hosts, each with its own home, on shared servers and behind nginx."""

import hashlib
import http.client
import random
import signal
import ssl
from contextlib import ExitStack, closing
from dataclasses import dataclass

import psycopg
import pytest
import requests

from tests.processes.portal import Portal, wait_for
from tests.resources.files import documents
from tests.servers.servers import Nginx, free_port

PASSWORD = "a long enough password"


@dataclass
class Campus:
    environment: dict
    nginx: Nginx
    ports: list
    webs: list
    workers: list
    stack: ExitStack
    token: str = ""
    first_workers: frozenset = frozenset()

    def host(self, folder, **changes):
        folder.mkdir(exist_ok=True)
        host = Portal(folder)
        host.environment |= self.environment | changes
        self.stack.callback(host.stop, signal.SIGKILL)
        return host

    def training_workers(self):
        return {pid for host in self.workers for pid in host.processes("worker training")}

    def sql(self, query):
        with psycopg.connect(self.environment["DATABASE_URL"]) as database:
            return database.execute(query).fetchall()

    def ask(self, path, via=None, method="GET", headers=None, **more):
        """Through nginx, or straight to the web host `via`, as nginx would."""
        headers = {"Authorization": f"Bearer {self.token}", "X-Forwarded-Proto": "https"} | (headers or {})
        address = self.nginx.url if via is None else f"http://127.0.0.1:{self.ports[via]}"
        return requests.request(
            method, address + path, headers=headers, verify=self.nginx.certificate, timeout=60, **more
        )

    def upload(self, name, content, via=None):
        form = {"title": "Notes", "visibility": "campus"}
        response = self.ask("/api/v1/resources/", via, "POST", data=form, files={"file": (name, content)})
        assert response.status_code == 201, response.text
        return f"/api/v1/resources/{response.json()['id']}/"

    def hits(self, words, via=None):
        return self.ask(f"/api/v1/search/?q={words}", via).json()["count"]


def shared_servers(postgres, redis, s3):
    return {
        "DATABASE_URL": postgres.new_database(),
        "REDIS_URL": redis.url,
        "STORAGE_URL": s3.new_bucket(),
        "STUDYSHELF_SECRET_KEY": "the same on every host",
        "STUDYSHELF_TIME_ZONE": "Asia/Shanghai",
        "STUDYSHELF_WEB_PROCESSES": "1",
    }


@pytest.fixture(scope="module")
def campus(postgres, redis, s3, tmp_path_factory):
    """All four start at once, on a database that has no tables yet. The third port is for a later host."""
    ports, folder = [free_port() for _ in range(3)], tmp_path_factory.mktemp("hosts")
    with ExitStack() as stack:
        nginx = stack.enter_context(Nginx(ports, tls=True))
        environment = shared_servers(postgres, redis, s3) | {"STUDYSHELF_URL": nginx.url}
        campus = Campus(environment, nginx, ports, [], [], stack)
        for number in range(2):
            campus.webs.append(campus.host(folder / f"web {number}"))
            campus.webs[-1].launch("serve", "--only", "web", "--port", str(ports[number]))
            campus.workers.append(campus.host(folder / f"worker {number}"))
            campus.workers[-1].launch("serve", "--only", "workers")
        for host in campus.webs + campus.workers:
            host.printed("Ctrl-C")
        (folder / "users.csv").write_text("username,role\nwang,teacher\nli,student\nzhao,student\n")
        campus.workers[0].run("import_users", folder / "users.csv")
        campus.token = campus.workers[1].token("wang")
        campus.first_workers = wait_for(lambda: len(pids := campus.training_workers()) == 2 and pids)
        campus.sql(
            "INSERT INTO core_job (name, queue, arguments, is_periodic, due_at, attempts, has_failed, error) "
            "VALUES ('recommender.screen_for_rings', 'training', '{}', false, now(), 0, false, '') RETURNING 1"
        )
        yield campus
    for host in campus.webs + campus.workers:
        assert "Traceback" not in host.log.read_text()


def test_each_host_runs_only_its_part(campus):
    for host in campus.webs:
        wait_for(lambda host=host: host.processes("web") and host.processes("indexer"))
        assert not host.processes("worker")
    for host in campus.workers:
        wait_for(lambda host=host: len(host.processes("worker")) == 2)
        assert not host.processes("web") + host.processes("indexer")


def test_the_database_is_told_to_notice_a_silent_host(campus):
    ask = "from django.db import connection as c; print(c.cursor().execute('SHOW tcp_keepalives_idle').fetchone())"
    assert "('10',)" in campus.webs[0].run("shell", "-v0", "-c", ask).stdout


def test_any_hosts_setup_link_makes_an_admin_whose_session_holds_on_every_host(campus):
    (link,) = {host.printed(r"https://\S+/setup/\S+") for host in campus.webs}
    with requests.Session() as browser:
        options = {"verify": campus.nginx.certificate, "headers": {"Origin": campus.nginx.url}}
        browser.get(link, **options)
        form = {
            "username": "admin",
            "password": PASSWORD,
            "csrfmiddlewaretoken": browser.cookies["csrftoken"],
        }
        assert browser.post(link, form, **options).url == campus.nginx.url + "/manage/"
    as_admin = {"Authorization": "", "Cookie": f"studyshelf={browser.cookies['studyshelf']}"}
    for via in (0, 1):
        assert campus.ask("/manage/status/", via, headers=as_admin, allow_redirects=False).status_code == 200


def test_an_upload_through_one_host_is_downloadable_readable_and_searchable_through_the_other(campus):
    content = documents.pdf("Coupons", "Amortisation")
    address = campus.upload("第1讲.pdf", content, via=0)
    assert campus.ask(f"{address}download/", via=1).content == content
    wait_for(lambda: campus.hits("amortisation", via=1) == campus.hits("amortisation", via=0) == 1)
    assert campus.ask(f"{address}pages/2/", via=1).content[8:12] == b"WEBP"
    assert not [path for host in campus.webs + campus.workers for path in host.folder.glob("home/files/*")]


def test_nginx_passes_large_uploads_and_ranges_and_lets_the_portal_refuse_an_upload_unread(campus):
    content = random.Random(2).randbytes(20_000_000)
    address = campus.upload("talk.bin", content)
    assert campus.ask(address).json()["file"]["sha256"] == hashlib.sha256(content).hexdigest()
    part = campus.ask(f"{address}download/", headers={"Range": "bytes=-500"})
    assert (part.status_code, part.content) == (206, content[-500:])
    assert campus.ask(f"{address}download/", headers={"Authorization": ""}).status_code in (401, 404)

    trust = ssl.create_default_context(cafile=campus.nginx.certificate)
    with closing(
        http.client.HTTPSConnection("127.0.0.1", campus.nginx.port, context=trust, timeout=30)
    ) as link:
        headers = {"Authorization": f"Bearer {campus.token}", "Content-Length": str(2**40)}
        headers["Content-Type"] = "multipart/form-data; boundary=b"
        link.request("POST", "/api/v1/resources/", b"--b\r\n", headers)
        response = link.getresponse()
        assert (response.status, b"too_large" in response.read()) == (413, True)


def test_models_trained_on_a_worker_host_serve_on_every_web_host(campus, tmp_path):
    (tmp_path / "resources.csv").write_text(
        "resource,title,visibility\n" + "".join(f"r{n},Bonds part {n},campus\n" for n in range(8))
    )
    (tmp_path / "events.csv").write_text(
        "user,resource,action\n" + "".join(f"{user},r{n},view\n" for user in ("li", "zhao") for n in range(4))
    )
    campus.webs[0].run("import_data", tmp_path)
    campus.workers[0].run("recompute")
    resource = campus.ask("/api/v1/resources/").json()["results"][0]["id"]
    for via, host in enumerate(campus.webs):
        assert campus.ask("/api/v1/recommendations/daily/", via).json()["count"]
        assert campus.ask(f"/api/v1/resources/{resource}/similar/", via).status_code == 200
        assert list(host.folder.glob("home/cache/models/*/daily"))


def test_a_new_host_builds_its_index_before_it_answers_and_nginx_passes_over_a_dead_one(campus, tmp_path):
    campus.upload("notes.txt", b"debentures")
    wait_for(lambda: campus.hits("debentures") == 1)
    new = campus.host(tmp_path)
    new.launch("serve", "--only", "web", "--port", str(campus.ports[2]))
    new.printed("Ctrl-C")
    assert campus.hits("debentures", via=2) == 1
    new.stop(signal.SIGKILL)
    assert [campus.hits("debentures") for _ in range(6)] == [1] * 6


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("STUDYSHELF_SECRET_KEY", "", "another secret key"),
        ("STORAGE_URL", "", "would keep files in one machine's home folder"),
        ("STUDYSHELF_TIME_ZONE", "UTC", "by UTC time"),
        ("REDIS_URL", "", "--only needs"),
    ],
)
def test_a_host_that_would_misbehave_is_refused_with_the_cause(campus, tmp_path, variable, value, cause):
    said = campus.host(tmp_path, **{variable: value}).run("serve", "--only", "workers", check=False).stderr
    assert (cause in said, variable in said, "Traceback" in said) == (True, True, False)


def test_two_portals_on_one_redis_keep_their_cached_answers_apart(campus, postgres, s3, tmp_path):
    other = campus.host(tmp_path, DATABASE_URL=postgres.new_database(), STORAGE_URL=s3.new_bucket())
    script = "from django.core.cache import cache; print(cache.add('answer', 1))"
    added = [host.run("shell", "--no-imports", "-c", script).stdout.strip() for host in (*campus.webs, other)]
    assert added == ["True", "False", "True"]


def test_a_command_without_the_database_does_not_start_an_empty_portal_on_a_host(campus):
    host = campus.host(campus.webs[0].folder, DATABASE_URL="")
    assert "is on PostgreSQL" in host.run("backup", "empty.zip", check=False).stderr


def test_settings_are_not_changed_under_hosts_that_run(campus, tmp_path):
    host = campus.host(tmp_path, STUDYSHELF_SECRET_KEY="another")
    assert "Stop it on every host" in host.run("adopt_settings", check=False).stderr


def test_the_database_is_not_upgraded_under_hosts_that_run(campus):
    ((name,),) = campus.sql(
        "DELETE FROM django_migrations WHERE app = 'search' AND name > '0002' RETURNING name"
    )
    said = campus.webs[0].run("token", "wang", check=False).stderr
    campus.sql(f"INSERT INTO django_migrations VALUES (DEFAULT, 'search', '{name}', now()) RETURNING 1")
    assert "an earlier one is using" in said


def test_a_worker_that_has_loaded_the_numerics_is_replaced_once_it_is_idle(campus):
    wait_for(lambda: len(now := campus.training_workers()) == 2 and now != campus.first_workers)
    assert not [host for host in campus.workers if "ERROR" in host.log.read_text()]


def test_one_scheduler_acts_and_another_takes_over_when_its_host_dies(campus):
    def acting():
        rows = campus.sql("SELECT process FROM core_heartbeat WHERE duty = 'scheduler'")
        pids = {int(process.partition("#")[2].partition(".")[0]) for (process,) in rows}
        return [host for host in campus.workers if pids & set(host.processes("worker quick"))]

    (first,) = wait_for(acting)
    assert campus.sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND granted") == [(1,)]
    # Only a scheduler that has just been elected adds this again.
    assert campus.sql("DELETE FROM core_job WHERE name = 'portal.tidy_up' RETURNING 1")
    first.stop(signal.SIGKILL)
    (second,) = wait_for(acting, 20)
    assert second is not first
    wait_for(
        lambda: campus.sql("SELECT 1 FROM core_job WHERE name = 'portal.tidy_up' AND due_at > now()"), 20
    )


def test_hosts_can_share_a_folder_instead_of_a_bucket_but_not_only_its_path(postgres, redis, s3, tmp_path):
    shared, hosts = tmp_path / "shared", []
    environment = shared_servers(postgres, redis, s3) | {"STORAGE_URL": f"file://{shared}"}
    with ExitStack() as stack:
        for only in ("web", "workers"):
            (tmp_path / only).mkdir()
            hosts.append(host := Portal(tmp_path / only))
            host.environment |= environment
            stack.callback(host.stop)
            host.launch("serve", "--only", only, "--port", "0")
        web, workers = hosts
        web.address = web.printed(r"http://127\.0\.0\.1:\d+")
        (tmp_path / "users.csv").write_text("username,role\nwang,teacher\n")
        workers.run("import_users", tmp_path / "users.csv")
        token = workers.token("wang")
        sent = {"data": {"title": "Notes"}, "files": {"file": ("a.txt", b"convexity")}}
        requests.post(
            f"{web.address}/api/v1/resources/", headers={"Authorization": f"Bearer {token}"}, **sent
        )
        wait_for(lambda: web.api(token, "search/?q=convexity")["count"])  # The other host has read it.
    assert not list(tmp_path.glob("*/home/files"))
    shared.rename(tmp_path / "unmounted")
    assert "the same folder there" in web.run("token", "wang", check=False).stderr


def test_a_backup_of_a_one_machine_portal_restores_onto_the_servers(postgres, redis, s3, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "notes.txt").write_text("convexity")
    (tmp_path / "data" / "users.csv").write_text("username,role\nwang,teacher\n")
    (tmp_path / "data" / "resources.csv").write_text("resource,title,file,owner\nr1,第1讲,notes.txt,wang\n")
    single = Portal(tmp_path)
    single.environment |= {"DATABASE_URL": "", "REDIS_URL": "", "STORAGE_URL": ""}
    single.run("import_data", "data")
    token = single.token("wang")
    single.run("backup", "backup.zip")

    (tmp_path / "host").mkdir()
    host = Portal(tmp_path / "host")
    host.environment |= shared_servers(postgres, redis, s3)
    host.run("restore", tmp_path / "backup.zip")
    host.start()
    try:
        (hit,) = wait_for(lambda: host.api(token, "search/?q=convexity")["results"])
        file = host.fetch(f"/api/v1/resources/{hit['id']}/download/", Authorization=f"Bearer {token}")
        assert (hit["title"], file) == ("第1讲", (200, "convexity"))
        assert not list(host.folder.glob("home/files/*"))
    finally:
        host.stop()
