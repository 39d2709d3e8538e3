"""Times search as people meet it: the real web server and indexer, over loopback, one request at a time.

python -m benchmarks.search.pages FOLDER

FOLDER becomes a portal's home. It is filled and indexed on the first run, and reused afterwards.
"""

import argparse
import os
import re
import socket
import time
from collections.abc import Callable
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

import django
import numpy as np

from benchmarks.search.corpus import CAMPUS, COURSES, SUBJECTS, Corpus

TEACHERS = 500


def fill(corpus: Corpus) -> None:
    from accounts.models import Course, Enrolment, User
    from resources.models import Placement, Resource, Section, Share, StoredFile, Subject, TextPage
    from resources.models.details import Level, ResourceType

    User.objects.bulk_create(
        User(pk=n, username=f"teacher{n}", name=f"Teacher {n}", role_id="teacher")
        for n in range(1, TEACHERS + 1)
    )
    Subject.objects.bulk_create(
        Subject(pk=n + 1, name=f"Subject {n}", parent_id=n % 10 + 1 if n >= 10 else None)
        for n in range(SUBJECTS)
    )
    Course.objects.bulk_create(Course(pk=n, code=f"C{n}", name=f"Course {n}") for n in range(1, COURSES + 1))
    Section.objects.bulk_create(Section(pk=n, course_id=n, title="Week 1") for n in range(1, COURSES + 1))
    student = User.objects.create(username="student")
    Enrolment.objects.bulk_create(
        Enrolment(user=student, course_id=n) for n in range(1, COURSES, COURSES // 6)
    )
    documents, random = iter(corpus), np.random.default_rng(0)
    while batch := list(islice(documents, 2000)):
        with_file = [each for each in batch if each.pages]
        StoredFile.objects.bulk_create(
            StoredFile(pk=d.id, sha256=f"{d.id:064}", suffix="pdf", size=1) for d in with_file
        )
        TextPage.objects.bulk_create(
            TextPage(file_id=d.id, number=n, text=t) for d in with_file for n, t in d.pages
        )
        Resource.objects.bulk_create(
            Resource(
                pk=each.id,
                title=each.title,
                description=each.description,
                summary=each.description[:200],
                tags=each.labels,
                owner_id=each.courses[0] % TEACHERS + 1,
                type=ResourceType.values[each.values["type"]],
                level=["", *Level.values][each.values["level"]],
                language="en" if each.title.isascii() else "zh",
                subject_id=each.values["subject"] + 1,
                file_id=each.id if each.pages else None,
                visibility="campus" if each.values["audience"] == CAMPUS else "private",
                rating_rank=random.uniform(1, 5),
            )
            for each in batch
        )
        Placement.objects.bulk_create(Placement(resource_id=d.id, section_id=d.courses[0]) for d in batch)
        Share.objects.bulk_create(
            Share(resource_id=d.id, course_id=d.courses[0]) for d in batch if d.values["audience"] != CAMPUS
        )


def prepare(home: Path, corpus: Corpus) -> None:
    from django.core.management import call_command
    from django.db import transaction

    from portal.supervisor import Child
    from resources.models import Resource
    from search.selectors.source import home_indexes

    call_command("migrate", verbosity=0)
    if not Resource.objects.exists():
        with transaction.atomic():
            fill(corpus)
    if not home_indexes().current():
        start = time.perf_counter()
        usage = os.wait4((child := Child("reindex")).process.pid, 0)[2]
        child.kill()
        size = sum(path.stat().st_size for path in (home / "index").rglob("*"))
        print(
            f"reindex: {time.perf_counter() - start:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of processor time,"
        )
        print(f"  {usage.ru_maxrss / 1024:.0f} MB of memory, {size / 1e6:.0f} MB on disk")


def visitor(port: int) -> Callable[..., bytes]:
    from django.conf import settings
    from django.test import Client

    from accounts.models import User

    client = Client()
    client.force_login(User.objects.get(username="student"), "accounts.web.authentication.PasswordBackend")
    cookie = f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"

    def get(path: str, **query: object) -> bytes:
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", f"{path}?{urlencode(query)}", headers={"Cookie": cookie})
        response = connection.getresponse()
        body = response.read()
        connection.close()
        assert response.status == 200, (path, query, response.status)
        return body

    return get


class WebProcess:
    """The one process that answers requests, as Linux's /proc shows it."""

    def __init__(self, server: int) -> None:
        self._folder = Path("/proc", Path(f"/proc/{server}/task/{server}/children").read_text().strip())

    def processor_seconds(self) -> float:
        return sum(int(path.read_text().split()[0]) for path in self._folder.glob("task/*/schedstat")) / 1e9

    def peak_megabytes(self) -> int:
        return int(re.findall(r"VmHWM:\s+(\d+)", (self._folder / "status").read_text())[0]) // 1024

    def report(self, name: str, ask: Callable[[str], object], texts: list[str]) -> None:
        times = []
        for text in texts:
            used, start = self.processor_seconds(), time.perf_counter()
            ask(text)
            times.append((time.perf_counter() - start, self.processor_seconds() - used))
        figures = np.percentile(times, [50, 95], axis=0).T.ravel() * 1000
        print("{:40} {:7.1f} {:7.1f} {:12.1f} {:7.1f}".format(name, *figures), flush=True)


def measure(get: Callable[..., bytes], web: WebProcess, corpus: Corpus, count: int, seed: int) -> None:
    from accounts.models import User
    from resources.selectors.audience import Audience
    from resources.services.editing import create_resource

    def add_and_find(text: str) -> None:
        word = f"fresh{time.time_ns()}"
        details = {"title": word, "description": text}
        create_resource(actor=User.objects.get(pk=1), details=details, audience=Audience(), upload=None)
        while b"<mark>fresh" not in get("/search/", q=f'"{word}"'):
            time.sleep(0.05)

    def page(text: str, **more: object) -> None:
        get("/search/", q=text, **more)

    texts, others = corpus.queries(count, seed), corpus.queries(count, seed + 1)
    print(f"{'ms, p50 and p95':40} {'elapsed':>15} {'processor':>20}")
    report = web.report
    report("first request", page, ["start 开始"])
    report("page, in a new process", page, texts)
    report("page, the same queries again", page, texts)
    report("page, other queries after those", page, others)
    some = others[: count // 3]
    report("page, by rating", lambda text: page(text, sort="rating"), some)
    report(
        "page, a misspelt word",
        page,
        [text[:-2] + "x" + text[-2:] for text in others if text.isalpha() and text.isascii()],
    )
    report("API", lambda text: get("/api/v1/search/", q=text), some)
    report("topics", lambda text: get("/search/topics/", q=text), some)
    report("suggestions", lambda text: get("/search/suggest/", q=text[: 1 + len(text) // 2]), some)
    report("from saving a resource to finding it", add_and_find, some[:10])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--resources", type=int, default=100_000)
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ.update(
        STUDYSHELF_HOME=str(options.folder),
        STUDYSHELF_WEB_PROCESSES="1",
        DJANGO_SETTINGS_MODULE="portal.settings",
    )
    # These would point at a real portal's data.
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    django.setup()
    from portal.supervisor import Child, supervising

    corpus = Corpus(options.resources)
    prepare(options.folder, corpus)
    if not options.queries:
        return
    with socket.create_server(("127.0.0.1", 0)) as listener, supervising() as children:
        children.append(Child("web", "--fd", str(listener.fileno()), pass_fds=[listener.fileno()]))
        children.append(Child("indexer"))
        get = visitor(listener.getsockname()[1])
        get("/healthz")
        time.sleep(10)  # The indexer checks every file when it starts.
        web = WebProcess(children[0].process.pid)
        measure(get, web, corpus, options.queries, options.seed)
        print(f"peak memory of the web process: {web.peak_megabytes()} MB")


if __name__ == "__main__":
    main()
