from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.ahp_cf import BEHAVIOUR_SHARE, USER_SHARE, AhpCF
from recommender.engine.data import NONE, Action
from recommender.engine.lists import recommend
from recommender.engine.model import Cause, Settings
from tests.recommender.engine.datasets import dataset

WEIGHTS = (0.1, 0.2, 0.3, 0.4)


def similarities(rows, distance):
    def of(a, b):
        pearson = np.corrcoef(rows[a], rows[b])[0, 1]
        return 0 if a == b else BEHAVIOUR_SHARE * pearson + (1 - BEHAVIOUR_SHARE) / (1 + distance(a, b))

    return np.array([[max(of(a, b), 0) for b in range(len(rows))] for a in range(len(rows))])


def test_scores_follow_the_literal_formula():
    random = np.random.default_rng(3)
    events = random.integers(0, (8, 9, 4), (45, 3)).tolist()
    major, year, subject = random.integers(0, 2, 8), random.integers(1, 5, 8), random.integers(0, 3, 9)
    data = dataset(8, 9, events=events)
    data = replace(
        data,
        profiles=replace(data.profiles, major=major, year=year * 1.0),
        catalogue=replace(data.catalogue, subject=subject),
    )
    table = np.zeros((8, 9))
    for user, resource, action in events:
        table[user, resource] += WEIGHTS[action]
    users = similarities(table, lambda a, b: np.hypot(1.0 * (major[a] != major[b]), (year[a] - year[b]) / 2))
    resources = similarities(table.T, lambda a, b: subject[a] != subject[b]) * (table.T @ table > 0)
    model = AhpCF.fit(data, Settings(behaviour_weights=WEIGHTS))
    scores = model.score(data.students(np.arange(8)), np.ones((8, 9), bool))
    for user, own in enumerate(table):
        by_users = sum(users[user, other] * (table[other] - table[other].mean()) for other in range(8))
        by_resources = sum(resources[j] * (own[j] - table[:, j].mean()) for j in np.flatnonzero(own))
        literal = sum(
            share * sums / (max(sums[own == 0].max(), 0) or 1)
            for share, sums in ((USER_SHARE, by_users), (1 - USER_SHARE, by_resources))
        )
        assert scores[user] == pytest.approx(literal, rel=1e-3, abs=1e-4)


def test_the_admins_weights_decide_between_viewed_and_completed():
    events = [(0, 0), (1, 0), (1, 1, Action.VIEW), (1, 1, Action.VIEW), (1, 2, Action.COMPLETE)]
    data = dataset(2, 9, events=events)

    def first(weights):
        return recommend(
            AhpCF.fit(data, Settings(behaviour_weights=weights)), data.students(np.array([0])), 1
        )

    assert first(None) == 2
    assert first((0.25,) * 4) == 1


def test_a_newcomer_gets_what_their_major_uses():
    data = dataset(4, 6, events=[(0, 1), (1, 1), (2, 4), (3, 4)])
    data = replace(data, profiles=replace(data.profiles, major=np.array([0, 0, 1, 1])))
    model = AhpCF.fit(data, Settings())
    newcomer = replace(data.students(np.array([NONE])), profiles=data.profiles.take(np.array([3])))
    assert recommend(model, newcomer, 1) == 4
    assert model.reasons(newcomer, np.array([4]))[0].cause is Cause.NEIGHBOURS
