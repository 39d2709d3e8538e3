"""Made-up students for the made-up library: seeded, and skewed as real use is."""

import time
from datetime import UTC, datetime

import numpy as np

from accounts.actors import SYSTEM
from accounts.models import Course
from accounts.services import importing as people
from resources.models import Placement
from resources.services.importing_activity import import_events, import_ratings

EVENTS_A_STUDENT = 100
COURSES_A_STUDENT = 6
DAYS = 180
# View, favourite, plan and complete.
ACTION_SHARES = [0.78, 0.04, 0.06, 0.12]


def skewed(random: np.random.Generator, among: int, count: int) -> np.ndarray:
    """The first tenth gets almost half."""
    return (among * random.random(count) ** 3).astype(np.int64)


def populate(students: int) -> None:
    random, among = np.random.default_rng(0), Course.objects.count()
    placed = np.array(Placement.objects.order_by("section", "resource").values_list("section", "resource"))
    starts = np.searchsorted(placed[:, 0], np.arange(1, among + 2))
    courses = skewed(random, among, students * COURSES_A_STUDENT).reshape(students, -1)

    # A visit is a few resources in a row: mostly from one of the student's courses, else from anywhere.
    eagerness = random.lognormal(0, 1, students)
    visits = students * EVENTS_A_STUDENT // 4
    visitor = np.repeat(random.choice(students, visits, p=eagerness / eagerness.sum()), 4)
    own_course = courses[visitor[::4], random.integers(COURSES_A_STUDENT, size=visits)]
    course = np.where(random.random(visits) < 0.7, own_course, skewed(random, among, visits))
    first = starts[course] + ((starts[course + 1] - starts[course]) * random.random(visits) ** 2).astype(
        np.int64
    )
    steps = random.integers(0, 3, (visits, 4)).cumsum(axis=1)
    resource = placed[np.minimum(first[:, None] + steps, len(placed) - 1).ravel(), 1]
    began = time.time() - 86400 * (1 + DAYS * random.random(visits))
    moment = np.round(began[:, None] + 300 * np.arange(4)).ravel()
    action = random.choice(4, len(moment), p=ACTION_SHARES)
    order = np.argsort(moment)

    quality = random.normal(3.7, 0.6, placed[:, 1].max() + 1)
    _, rated = np.unique(visitor << 32 | resource, return_index=True)
    rated = rated[random.random(len(rated)) < 0.12]
    stars = np.clip(np.round(quality[resource[rated]] + random.normal(0, 0.8, len(rated))), 1, 5)

    profiles = [
        (f"s{n}", {"name": f"Student {n}", "major": f"Major {courses[n, 0] % 40}", "year": 1 + n % 4})
        for n in range(students)
    ]
    keys = np.array(people.import_accounts(actor=SYSTEM, accounts=profiles)[0])
    enrolled = [(int(c) + 1, int(keys[n]), False) for n in range(students) for c in courses[n]]
    people.import_enrolments(actor=SYSTEM, enrolments=enrolled)
    classmates = keys[np.argsort(courses[:, 0])].tolist()
    links = [
        (user, classmates[n - step], 1.0) for n, user in enumerate(classmates) for step in range(1, 1 + n % 6)
    ]
    people.import_trust(actor=SYSTEM, links=links)
    members = [(f"Group {n // 5}", user) for n, user in enumerate(classmates[::2])]
    people.import_groups(actor=SYSTEM, members=members, names={})
    import_events(
        actor=SYSTEM,
        user=keys[visitor[order]],
        resource=resource[order],
        action=action[order],
        time=moment[order],
    )
    times = [datetime.fromtimestamp(seconds, UTC) for seconds in moment[rated]]
    ratings = zip(keys[visitor[rated]].tolist(), resource[rated].tolist(), stars.tolist(), times, strict=True)
    import_ratings(actor=SYSTEM, ratings=((*rating, None) for rating in ratings))
