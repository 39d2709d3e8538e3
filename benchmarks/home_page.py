"""Times the home page in each state that a student can find it in, through Django's test client.

OPENBLAS_NUM_THREADS=1 STUDYSHELF_HOME=FOLDER python -m benchmarks.home_page

FOLDER is the home of a trained portal, such as the one that `benchmarks.campus.pages` makes. Its database
is changed, so use a copy.
"""

import os
import time
import uuid
from collections import defaultdict

import django
import numpy as np

STUDENTS = 20


def main() -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from accounts.actors import SYSTEM
    from accounts.models import User
    from recommender.models import StudentLists
    from recommender.services.preparing import prepare_lists
    from recommender.services.steering import add_goal

    times = defaultdict(list)

    def client_of(user: User) -> Client:
        client = Client(SERVER_NAME="localhost")
        client.force_login(user, backend="accounts.web.authentication.PasswordBackend")
        return client

    def visit(case: str, client: Client, path: str) -> None:
        start = time.perf_counter()
        assert client.get(path).status_code == 200
        times[case].append(1000 * (time.perf_counter() - start))

    students = list(
        User.objects.filter(role="student", shelf__isnull=False).distinct().order_by("pk")[: STUDENTS + 1]
    )
    clients = [client_of(student) for student in students]
    StudentLists.objects.filter(user__in=students).delete()
    prepare_lists(actor=SYSTEM, first_id=students[0].pk, last_id=students[-1].pk)
    for student, client in zip(students, clients, strict=True):
        visit("a signed-in page with nothing on it", client, "/account/password/")
        visit("home, first visit, prepared", client, "/")
        visit("home, again", client, "/")
        visit("daily list in the API", client, "/api/v1/recommendations/daily/")
        listed = StudentLists.objects.get(user=student).shelves["today"]["picks"][0][0]
        visit("a resource, with similar ones", client, f"/resources/{listed}/")
        visit("home, after opening it", client, "/")
        visit("More, after opening it", client, "/for-you/more/2/")
        StudentLists.objects.filter(user=student).delete()
        visit("home, first visit, not prepared", client, "/")
        newcomer = User.objects.create(username=uuid.uuid4().hex)
        add_goal(actor=newcomer, text=student.shelf.select_related("resource")[0].resource.title[:200])
        visit("home, a newcomer with a goal", client_of(newcomer), "/")
    with CaptureQueriesContext(connection) as queries:
        clients[0].get("/")
    print(f"{'':36}  median  slowest (ms, {STUDENTS} students after one to warm up)")
    for case, taken in times.items():
        print(f"{case:36}  {np.median(taken[1:]):6.1f}  {max(taken[1:]):7.1f}")
    print(f"{len(queries)} queries for the home page seen again")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    django.setup()
    main()
