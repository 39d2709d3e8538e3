"""Made-up data sets for the engine's tests."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.data import (
    DAY,
    NONE,
    Catalogue,
    Dataset,
    Events,
    Memberships,
    Profiles,
    Ratings,
    Trust,
)

START = 1_750_000_000.0
N_TERMS = 64


def table(kind, rows, types, defaults=()):
    """Rows may leave out their last columns, which then take the defaults."""
    full = [(*row, *defaults[len(defaults) - (len(types) - len(row)) :]) for row in rows]
    return kind(*(np.array([row[i] for row in full], dtype) for i, dtype in enumerate(types)))


def dataset(n_users, n_resources, *, events=(), ratings=(), trust=(), groups=(), scale=(1.0, 5.0)):
    """Events are (user, resource[, action[, time]]), ratings (user, resource, value[, time]), trust
    (user, trusted[, weight]) and groups (group, user). Nothing else is known of anyone or anything."""
    unknown = np.full(n_resources, NONE)
    return Dataset(
        Catalogue(csr_array((n_resources, N_TERMS)), *[unknown] * 5, np.full(n_resources, np.nan)),
        Profiles(
            np.full(n_users, NONE),
            *[np.full(n_users, np.nan)] * 2,
            *(csr_array((n_users, width)) for width in (0, N_TERMS, n_resources)),
        ),
        table(Events, events, (int, int, int, float), (0, np.nan)),
        table(Ratings, ratings, (int, int, float, float), (np.nan,)),
        table(Trust, trust, (int, int, float), (1.0,)),
        table(Memberships, groups, (int, int)),
        scale,
    )


def cohorts(n_users=60, n_resources=40, each=8, seed=1):
    """Even users study and like the even resources, and odd users the odd. Each dislikes two others."""
    random = np.random.default_rng(seed)
    events, ratings, trust = [], [], []
    for user in range(n_users):
        own, other = (np.arange(side % 2, n_resources, 2) for side in (user, user + 1))
        chosen = [*random.choice(other, 2, replace=False), *random.choice(own, each, replace=False)]
        for step, resource in enumerate(chosen):
            time, liked = START + (step * 9 + random.random()) * DAY, resource % 2 == user % 2
            events.append((user, resource, 0, time))
            if liked and random.random() < 0.5:
                events.append((user, resource, random.integers(1, 4), time + 600))
            ratings.append(
                (user, resource, random.integers(4, 6) if liked else random.integers(1, 3), time + 900)
            )
        trust += [(user, (user + step) % n_users) for step in (2, 4)]
    groups = [(user % 2, user) for user in range(6)]
    data = dataset(n_users, n_resources, events=events, ratings=ratings, trust=trust, groups=groups)
    subject = np.arange(n_resources) % 2
    terms = random.poisson(0.5, (n_resources, N_TERMS)) * (np.arange(N_TERMS) % 2 == subject[:, None])
    catalogue = replace(data.catalogue, terms=csr_array(terms.astype(np.float32)), subject=subject)
    return replace(
        data, catalogue=catalogue, profiles=replace(data.profiles, subjects=csr_array((n_users, 2)))
    )
