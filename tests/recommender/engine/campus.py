"""A made-up campus of three subjects, whose students each work through part of one, mostly in order."""

from dataclasses import replace

import numpy as np

from recommender.engine.data import DAY, NONE
from recommender.engine.sparse import matrix
from tests.recommender.engine.datasets import START, dataset

EACH = 20
N_RESOURCES = 3 * EACH
N_WORDS = 256
NOW = START + 100 * DAY


def marks(rows, width):
    pairs = np.array([(row, column) for row, columns in enumerate(rows) for column in columns], int)
    return matrix(1, *pairs.reshape(-1, 2).T, (len(rows), width))


def words(*texts):
    return marks(texts, N_WORDS)


def campus(n_users=60, seed=1, orderly=0.8):
    """Subject s has the word s, and resource r the word 10 + r. A student's major is their subject."""
    random, events = np.random.default_rng(seed), []
    for user in range(n_users):
        place, day = random.integers(EACH), random.integers(80)
        for visit in range(6):
            place = (place + 1) % EACH if random.random() < orderly else random.integers(EACH)
            events.append((user, user % 3 * EACH + place, 0, START + (day + 3 * visit) * DAY))
    data, subject = dataset(n_users, N_RESOURCES, events=events), np.arange(N_RESOURCES) // EACH
    terms = words(*zip(subject, 10 + np.arange(N_RESOURCES), strict=True))
    return replace(
        data,
        catalogue=replace(
            data.catalogue, terms=terms, subject=subject, published=np.full(N_RESOURCES, START)
        ),
        profiles=replace(data.profiles, major=np.arange(n_users) % 3, goals=words(*[[]] * n_users)),
    )


def student(opened=(), subjects=(), goal=(), enrolled=(), major=NONE):
    """Someone who joined after training."""
    data = dataset(1, 0, events=[(0, resource, 0, NOW - 9 + step) for step, resource in enumerate(opened)])
    profile = replace(
        data.profiles,
        major=np.array([major]),
        subjects=marks([subjects], 3),
        goals=words(goal),
        enrolled=marks([enrolled], max(enrolled, default=0) + 1),
    )
    return replace(data.students(np.array([0]), NOW), row=np.array([NONE]), profiles=profile)
