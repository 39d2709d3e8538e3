"""The factorisation and the trust matrix, against slow, literal versions of their formulas."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine import trust as trust_module
from recommender.engine.data import NONE
from recommender.engine.factors import FOLD_IN_SWEEPS, STEADINESS_RATINGS, TRUST_PULL, tukey
from recommender.engine.model import Cause, Settings
from recommender.engine.posterior import WIDTH, unpack
from recommender.engine.trust import TrustNetwork
from recommender.engine.trust_mf import TrustMF
from tests.recommender.engine.datasets import cohorts, dataset

DATA = cohorts(n_users=24, n_resources=20, each=5)
EVERYONE = np.arange(DATA.n_users)


def literal_row(model, user):
    """Minimise the expected weighted error, plus the prior and the trust term, one rating at a time."""
    factors, student = model.factors, DATA.students(np.array([user]))
    prior, expected = (
        factors.user_prior.precision,
        factors.user_prior.mean(student.touched(DATA.n_resources))[0],
    )
    circle = sum(
        share * row
        for share, row in zip(model.network.circles(student).toarray()[0], factors.users, strict=True)
    )
    terms = []
    for resource, value in zip(student.ratings.resource, student.ratings.value, strict=True):
        row, y = factors.resources[resource].astype(float), (value - factors.mean) / factors.spread
        spread = unpack(factors.covariances[[factors.slot[resource]]])[0]
        x, of_factors = np.array([1, *row[1:]]), np.arange(WIDTH) > 0
        outer = np.outer(x, x) + spread * np.outer(of_factors, of_factors)
        terms.append((x, y - row[0], outer, (y - row[0]) * x - spread[0] * of_factors, spread[0, 0]))
    weights, steadiness = np.ones(len(terms)), 1
    for _ in range(FOLD_IN_SWEEPS):
        hessian, slope = prior + TRUST_PULL * np.eye(WIDTH), prior @ expected + TRUST_PULL * circle
        for weight, (_, _, outer, cross, _) in zip(weights, terms, strict=True):
            hessian = hessian + factors.precision * steadiness * weight * outer
            slope = slope + factors.precision * steadiness * weight * cross
        covariance = np.linalg.inv(hessian)
        own = covariance @ slope
        errors = [
            gap**2 + doubt - 2 * cross @ own + own @ outer @ own + np.trace(outer @ covariance)
            for _, gap, outer, cross, doubt in terms
        ]
        steadiness = (STEADINESS_RATINGS + len(terms)) / (
            STEADINESS_RATINGS + factors.precision * weights @ errors
        )
        weights = np.array([(1 - ((gap - x @ own) / factors.cutoff) ** 2) ** 2 for x, gap, *_ in terms])
    return own


@pytest.mark.parametrize("cutoff", [np.inf, 4.7])
def test_a_students_row_is_the_literal_minimum(cutoff):
    model, students = TrustMF.fit(DATA, Settings(), cutoff), DATA.students(EVERYONE[:3])
    rows = model.factors.fold_in(students, model.network.circles(students))[0].mean
    np.testing.assert_allclose(rows, [literal_row(model, user) for user in range(3)], atol=1e-4)
    np.testing.assert_allclose(rows, model.factors.users[:3], atol=0.03)


def test_estimates_are_less_sure_for_a_newcomer_and_for_a_new_resource():
    students = DATA.students(np.array([0, NONE]))
    known, *new = TrustMF.fit(DATA, Settings()).uncertainty(
        students, np.array([0, 1, 0]), np.array([2, 2, NONE])
    )
    assert 0 < known < min(new)


def test_tukeys_weight_falls_to_zero_at_the_cutoff_and_stays_there():
    np.testing.assert_allclose(tukey(np.array([0, -2.35, 4.7, 9]), 4.7), [1, 0.5625, 0, 0])


def test_the_completed_trust_matrix_is_a_minimum_of_its_literal_loss(monkeypatch):
    monkeypatch.setattr(trust_module, "SWEEPS", 200)
    network, linked = TrustNetwork.fit(DATA, 0), set(zip(DATA.trust.user, DATA.trust.trusted, strict=True))
    left, right = network.trusting, network.trusted
    by_left, by_right = trust_module.RIDGE * left, trust_module.RIDGE * right
    for a, b in np.ndindex(DATA.n_users, DATA.n_users):
        error = (
            left[a] @ right[b] - 1 if (a, b) in linked else trust_module.UNLINKED_WEIGHT * left[a] @ right[b]
        )
        by_left[a] += error * right[b]
        by_right[b] += error * left[a]
    assert np.abs(left).max() > 0.1
    np.testing.assert_allclose([by_left, by_right], 0, atol=2e-3)


def test_a_circle_is_the_softmax_of_the_completed_row_and_reaches_the_rest_of_a_clique():
    clique = [(a, b) for a in range(5) for b in range(5) if a != b and (a, b) != (0, 4)]
    data = dataset(30, 1, trust=clique)
    network = TrustNetwork.fit(data, 0)
    circles = network.circles(data.students(np.array([0, 9]))).toarray()
    shares = np.exp(np.array([1, 1, 1, network.trusting[0] @ network.trusted[4]]) / trust_module.TEMPERATURE)
    np.testing.assert_allclose(circles[0], [0, *shares / shares.sum(), *[0] * 25], atol=1e-5)
    assert not circles[1].any()


def test_a_newcomer_who_only_trusts_someone_gets_what_that_person_liked_and_is_told_so():
    model = TrustMF.fit(DATA, Settings())
    newcomer = replace(
        dataset(1, DATA.n_resources, trust=[(0, 3)]).students(np.array([0])), row=np.array([NONE])
    )
    liked = DATA.ratings.resource[(DATA.ratings.user == 3) & (DATA.ratings.value >= 4)]
    assert set(model.likes[[3]].indices) == set(liked)
    assert {(reason.cause, reason.users) for reason in model.reasons(newcomer, liked)} == {
        (Cause.TRUSTED, (3,))
    }
    estimates = model.estimate(newcomer, np.zeros(DATA.n_resources, int), np.arange(DATA.n_resources))
    assert estimates[1::2].mean() > estimates[::2].mean() + 0.2


@settings(derandomize=True, deadline=None, max_examples=8)
@given(st.floats(0.1, 25), st.floats(-5, 5))
def test_estimates_follow_a_change_of_scale(stretch, shift):
    ratings = replace(DATA.ratings, value=DATA.ratings.value * stretch + shift)
    other = replace(DATA, ratings=ratings, scale=(stretch + shift, 5 * stretch + shift))
    before, after = (
        TrustMF.fit(data, Settings()).estimate(data.students(EVERYONE), EVERYONE, EVERYONE % 20)
        for data in (DATA, other)
    )
    np.testing.assert_allclose((after - shift) / stretch, before, atol=0.01)
