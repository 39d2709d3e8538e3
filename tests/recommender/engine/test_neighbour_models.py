"""`rough-cf` and `robust-mf`, against slow, literal versions of their formulas."""

from dataclasses import replace

import numpy as np
import pytest

from recommender.engine import robust_mf, rough_cf
from recommender.engine.lists import recommend
from recommender.engine.model import Cause, Settings
from recommender.engine.robust_mf import RobustMF, Stars, authority, objectivity
from recommender.engine.rough_cf import RoughCF
from tests.recommender.engine.datasets import cohorts

BOTH = cohorts(n_users=24, n_resources=20, each=5)
DATA = replace(BOTH, events=BOTH.events.take(slice(0)))
USERS, RESOURCES = range(DATA.n_users), range(DATA.n_resources)
RATED = [
    dict(zip(own.resource, own.value, strict=True))
    for own in (DATA.ratings.take(DATA.ratings.user == user) for user in USERS)
]
GAPS = [{i: value - np.mean(list(own.values())) for i, value in own.items()} for own in RATED]


def adjusted_cosine(u, v):
    norms = [np.linalg.norm(list(GAPS[user].values())) for user in (u, v)]
    return sum(gap * GAPS[v].get(i, 0) for i, gap in GAPS[u].items()) / norms[0] / norms[1]


def estimates(model, user):
    return model.estimate(DATA.students(np.array([user])), np.zeros(len(RESOURCES), int), np.array(RESOURCES))


@pytest.mark.parametrize("u", [0, 5])
def test_rough_cf_estimates_follow_the_literal_formula(u):
    model = RoughCF.fit(DATA, Settings())
    upper, prior = model.clusters.upper, rough_cf.PRIOR_RATINGS
    near = [v for v in USERS if v != u and (upper[u] & upper[v]).any() and adjusted_cosine(u, v) > 0]
    assert 0 < len(near) < len(USERS) - 1
    shares = np.array([GAPS[u].get(i, 0) for i in model.clusters.columns]) @ model.clusters.centres * upper[u]
    own_mean = (sum(RATED[u].values()) + DATA.ratings.value.mean()) / (len(RATED[u]) + 1)
    literal = []
    for i in RESOURCES:
        raters = [v for v in USERS if i in RATED[v]]
        everyone, fill = sum(GAPS[v][i] for v in raters) / (len(raters) + prior), 0
        for cluster, share in enumerate(shares / shares.sum()):
            gaps = [GAPS[v][i] for v in raters if upper[v, cluster]]
            fill += share * (sum(gaps) + prior * everyone) / (len(gaps) + prior)
        total = sum(adjusted_cosine(u, v) * GAPS[v][i] for v in near if v in raters)
        weight = sum(adjusted_cosine(u, v) for v in near if v in raters)
        literal.append(own_mean + (total + rough_cf.FILL_WEIGHT * fill) / (weight + rough_cf.FILL_WEIGHT))
    np.testing.assert_allclose(estimates(model, u), np.clip(literal, 1, 5), atol=1e-4)


def test_rough_cf_ranks_from_behaviour_alone_and_names_the_neighbours():
    data = replace(BOTH, ratings=BOTH.ratings.take(slice(0)))
    model, student = RoughCF.fit(data, Settings()), data.students(np.array([2]))
    best = recommend(model, student, 3)[0]
    assert (best % 2 == 0).all()
    for reason in model.reasons(student, best):
        assert reason.cause == Cause.NEIGHBOURS
        assert reason.users[0] % 2 == 0
        assert 2 not in reason.users


def test_authority_and_objectivity_follow_their_literal_formulas():
    means = [np.mean([own[i] for own in RATED if i in own]) for i in RESOURCES]
    for v in USERS:
        close = [
            abs(GAPS[u][i] - gap) <= 0.5 + 1e-9
            for i, gap in GAPS[v].items()
            for u in USERS
            if u != v and i in GAPS[u]
        ]
        assert authority(DATA)[v] == pytest.approx(np.mean(close))
        assert objectivity(DATA)[v] == pytest.approx(
            1 - np.mean([abs(r - means[i]) for i, r in RATED[v].items()]) / 4
        )


def test_robust_mf_adds_the_literal_neighbour_term_weighted_by_suspicion():
    suspicion, u = np.linspace(0, 0.45, DATA.n_users), 4
    model = RobustMF.fit(DATA, Settings(suspicion=suspicion))
    factors, literal = model.base.factors, estimates(model.base, u)
    near = [v for v in USERS if v != u and adjusted_cosine(u, v) > robust_mf.LEAST_SIMILARITY]
    assert near
    for v in near:
        trust = 0.8 * adjusted_cosine(u, v) + 0.1 * authority(DATA)[v] + 0.1 * objectivity(DATA)[v]
        for i, value in RATED[v].items():
            left = value - factors.estimate(factors.users[[v]], np.array([i]))[0]
            literal[i] += 0.5 * left * trust * (1 - suspicion[v]) / np.sqrt(len(near))
    np.testing.assert_allclose(estimates(model, u), np.clip(literal, 1, 5), atol=1e-4)


def test_robust_mf_is_fitted_under_tukeys_loss_and_the_served_stars_are_not():
    robust, stars = (kind.fit(DATA, Settings()).base.factors for kind in (RobustMF, Stars))
    assert robust.cutoff * robust.spread == pytest.approx(4.7)
    assert stars.cutoff == np.inf
