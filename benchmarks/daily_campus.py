"""Time the list models on a made-up campus: fitting, a nightly shard, and one student in a web process.

python -m benchmarks.daily_campus [--share 0.1] [MODEL ...]
"""

import argparse
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from recommender.engine.daily import Daily
from recommender.engine.data import (
    DAY,
    NONE,
    Catalogue,
    Dataset,
    Events,
    Memberships,
    Profiles,
    Ratings,
    Students,
    Trust,
    spans,
)
from recommender.engine.lists import recommend
from recommender.engine.model import Model, Settings
from recommender.engine.registry import model_class
from recommender.engine.sparse import matrix
from recommender.engine.storage import load, save
from recommender.terms import N_TERMS

START = 1_750_000_000.0
COURSE = 50  # resources
SHARD = 1000


def campus(share: float) -> Dataset:
    """20,000 students, 100,000 resources and 2 million events, times `share`.

    Each student takes six courses, mostly of their major, and at each visit reads on in one of them.
    """
    random = np.random.default_rng(0)
    n_users, n_resources, n_visits = int(20_000 * share), int(100_000 * share), int(500_000 * share)
    n_courses, users, resources = n_resources // COURSE, np.arange(n_users), np.arange(n_resources)
    major = users % 40
    courses = (major[:, None] * n_courses // 40 + random.zipf(1.3, (n_users, 6))) % n_courses
    visitor, day = random.integers(n_users, size=n_visits), np.sort(random.random(n_visits)) * 300
    place = (day / 300 * COURSE + random.normal(0, 6, n_visits)).astype(int).clip(0, COURSE - 7)
    lengths = random.integers(1, 8, n_visits)
    opened = spans(courses[visitor, random.integers(6, size=n_visits)] * COURSE + place, lengths)
    actions = random.choice(4, len(opened), p=[0.8, 0.04, 0.04, 0.12])
    events = Events(visitor.repeat(lengths), opened, actions, START + day.repeat(lengths) * DAY)
    rated = np.sort(np.unique(events.user * n_resources + opened, return_index=True)[1])[::10]
    ratings = Ratings(
        events.user[rated], opened[rated], 1.0 + random.binomial(4, 0.7, len(rated)), events.time[rated]
    )
    owner = resources.repeat(80)
    words = random.zipf(1.2, len(owner)) + random.integers(2, size=len(owner)) * (owner // COURSE) * 97
    terms = matrix(1, owner, words % N_TERMS, (n_resources, N_TERMS))
    kinds = (random.integers(3, size=n_resources) for _ in range(3))
    catalogue = Catalogue(
        terms, resources * 200 // n_resources, *kinds, resources // COURSE % n_users, START - resources[::-1]
    )
    enrolled = spans(courses.ravel() * COURSE, np.full(courses.size, COURSE))
    profiles = Profiles(
        major,
        1.0 + random.integers(4, size=n_users),
        np.full(n_users, START),
        matrix(1, users, major * 5, (n_users, 200)),
        matrix(
            1, users.repeat(3), (courses[:, :1] * 97 + np.arange(1, 4)).ravel() % N_TERMS, (n_users, N_TERMS)
        ),
        matrix(1, users.repeat(6 * COURSE), enrolled, (n_users, n_resources)).sign(),
    )
    trust = Trust(users, (users + 40) % n_users, np.ones(n_users))
    return Dataset(catalogue, profiles, events, ratings, trust, Memberships(users[:0], users[:0]), (1.0, 5.0))


def seconds(work: Callable, *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def measure(name: str, data: Dataset, path: Path) -> None:
    fitting = seconds(lambda: save(model_class(name).fit(data, Settings()), path))
    model = load(path, Model)

    def serve(students: Students) -> object:
        return model.lists(students, np.True_) if isinstance(model, Daily) else recommend(model, students, 10)

    shard = data.students(np.arange(min(SHARD, data.n_users)))
    known = [shard.take(np.array([user])) for user in range(30)]
    blank = data.students(np.array([NONE]))
    new = [replace(blank, profiles=student.profiles) for student in known]
    one, newcomer = (
        1000 * statistics.median(seconds(serve, each) for each in group) for group in (known, new)
    )
    print(
        f"{name}: fit {fitting:.1f} s, file {path.stat().st_size / 1e6:.0f} MB, "
        f"{len(shard)} lists {seconds(serve, shard):.1f} s, one {one:.1f} ms, newcomer {newcomer:.1f} ms, "
        f"peak so far {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["content", "ahp-cf", "forest", "interest-gru", "daily"])
    parser.add_argument("--share", type=float, default=1.0)
    options = parser.parse_args()
    made_up = campus(options.share)
    with tempfile.TemporaryDirectory() as scratch:
        for model_name in options.models:
            measure(model_name, made_up, Path(scratch, model_name))
