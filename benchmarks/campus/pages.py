"""Times pages and API reads on a made-up campus: the real web server, over loopback, one request at a time.

python -m benchmarks.campus.pages FOLDER [--students 20000] [--only WORD]

FOLDER becomes a portal's home, with five resources and a hundred events a student. It is filled, indexed and
trained on the first run, and reused afterwards. Each request comes from another student.
"""

import argparse
import os
import socket
import time
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import django
import numpy as np

from benchmarks.search.corpus import Corpus
from benchmarks.search.pages import prepare

# Filled in for each student: a resource they have opened, one of their courses, their group, and a search.
STUDENT_PAGES = [
    "/",
    "/resources/",
    "/resources/?subject=1&sort=rating",
    "/resources/?type=paper&sort=popular&page=20",
    "/resources/teachers/",
    "/resources/{resource}/",
    "/resources/{resource}/versions/",
    "/shelf/",
    "/shelf/history/",
    "/courses/",
    "/courses/{course}/",
    "/groups/",
    "/groups/{group}/",
    "/groups/trust/",
    "/notifications/",
    "/search/?q={query}",
    "/api/v1/recommendations/daily/",
    "/api/v1/resources/",
    "/api/v1/resources/{resource}/",
    "/api/v1/search/?q={query}",
]
STAFF_PAGES = {
    "teacher2": ["/teach/", "/teach/new/", "/courses/1/"],
    "admin": [
        "/manage/accounts/",
        "/manage/accounts/?q=123",
        "/manage/roles/",
        "/manage/audit/",
        "/manage/status/",
    ],
}


def build(home: Path, students: int, corpus: Corpus) -> None:
    from accounts.models import User
    from benchmarks.campus.population import populate
    from portal.supervisor import Child
    from recommender.models import Run

    prepare(home, corpus)
    if not User.objects.filter(username="s0").exists():
        populate(students)
    if not Run.objects.filter(state=Run.State.LIVE).exists():
        start = time.perf_counter()
        usage = os.wait4((child := Child("recompute")).process.pid, 0)[2]
        child.kill()
        print(f"recompute: {time.perf_counter() - start:.0f} s, {usage.ru_maxrss / 1024:.0f} MB of memory")


def browser(port: int, user: Any) -> Callable[[str], float]:
    """Gives the milliseconds that a path takes for this user."""
    from django.conf import settings
    from django.test import Client

    client = Client()
    client.force_login(user, "accounts.web.authentication.PasswordBackend")
    cookie = f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"

    def timed(path: str) -> float:
        start, connection = time.perf_counter(), HTTPConnection("127.0.0.1", port)
        connection.request("GET", path, headers={"Cookie": cookie})
        response = connection.getresponse()
        response.read()
        connection.close()
        assert response.status == 200, (path, response.status)
        return (time.perf_counter() - start) * 1000

    return timed


def measure(port: int, corpus: Corpus, count: int, only: str) -> None:
    from urllib.parse import quote

    from accounts.models import User
    from resources.models import Resource

    def report(name: str, times: list[float]) -> None:
        # The first request loads what the process keeps.
        print("{:52} {:7.1f} {:7.1f}".format(name, *np.percentile(times[1:], [50, 95])), flush=True)

    students = (
        User.objects.filter(lists__isnull=False, shelf__isnull=False, memberships__isnull=False)
        .distinct()
        .order_by("?")[:count]
    )
    visits = [
        (
            browser(port, student),
            {
                "resource": Resource.objects.visible_to(student)
                .filter(entries__user=student)
                .values("pk")[0]["pk"],
                "course": student.enrolments.values("course")[0]["course"],
                "group": student.memberships.values("group")[0]["group"],
                "query": quote(query),
            },
        )
        for student, query in zip(students, corpus.queries(count, 7), strict=True)
    ]
    print(f"{'ms':52} {'p50':>7} {'p95':>7}")
    for page in STUDENT_PAGES:
        if only in page:
            for label in [page, f"{page} again"] if page in ("/", "/groups/{group}/") else [page]:
                report(label, [timed(page.format(**own)) for timed, own in visits])
    for username, pages in STAFF_PAGES.items():
        timed = browser(port, User.objects.get(username=username))
        for page in pages:
            if only in page:
                report(f"{page} as {username}", [timed(page) for _ in range(11)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--students", type=int, default=20_000)
    parser.add_argument("--requests", type=int, default=60)
    parser.add_argument("--only", default="", help="time only the paths that hold this")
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

    corpus = Corpus(5 * options.students)
    build(options.folder, options.students, corpus)
    with socket.create_server(("127.0.0.1", 0)) as listener, supervising() as children:
        children.append(Child("web", "--fd", str(listener.fileno()), pass_fds=[listener.fileno()]))
        measure(listener.getsockname()[1], corpus, options.requests, options.only)


if __name__ == "__main__":
    main()
