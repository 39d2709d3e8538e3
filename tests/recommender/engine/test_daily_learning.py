"""How a run learns and measures itself."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from recommender.engine.daily import Daily, compare, tables
from recommender.engine.daily.crowd import Timeline
from recommender.engine.daily.fitting import (
    PENALTY,
    Examples,
    cross_entropy,
    fit_linear,
    fit_network,
    network_gradients,
    scores,
)
from recommender.engine.daily.visits import before, folds, replay
from recommender.engine.data import DAY, NONE
from recommender.engine.histories import Histories
from recommender.engine.model import Settings
from tests.recommender.engine.campus import N_RESOURCES, campus
from tests.recommender.engine.datasets import START, cohorts, dataset

DATA = campus(90)
SAME_NUMBERS = np.arange(DATA.n_users), np.arange(N_RESOURCES)


@cache
def fitted():
    return Daily.fit(DATA, Settings())


@cache
def earlier():
    return Daily.fit(replace(DATA, events=DATA.events.take(DATA.events.time < START + 55 * DAY)), Settings())


def examples(truth, n_visits=600):
    standard = np.random.default_rng(1).normal(size=(n_visits, 8, 3)).astype(np.float32)
    target = np.eye(8, dtype=np.float32)[truth(standard).argmax(axis=1)]
    return Examples(standard, np.zeros_like(target), target)


def test_nothing_from_a_hidden_visit_or_after_it_reaches_the_signals_or_the_student():
    data = cohorts()
    hidden = folds(data, np.random.default_rng(1))
    assert sorted(user for fold in hidden for user in set(fold.user)) == list(range(data.n_users))
    for fold in hidden:
        assert (before(data, fold).touched()[fold.user] * fold.opened).nnz == 0
        for places, students, allowed in replay(data, fold):
            for table in (students.events, students.ratings):
                assert (table.time < fold.start[places][table.user]).all()
            assert students.touched(data.n_resources).sum(axis=1).min() > 0
            assert allowed[fold.opened[places].nonzero()].all()


def test_trends_are_counted_only_up_to_the_time_asked():
    data = dataset(4, 2, events=[(user, 1, 0, START + user * DAY) for user in range(4)])
    timeline = Timeline.of(Histories.of(data), 2)
    assert timeline.people(np.array([0, 1, 2]), np.array([START + 1.5 * DAY])).tolist() == [0, 2, 0]
    assert timeline.people(np.array([1]), np.array([np.inf]), days_before=1).tolist() == [3]


def test_co_use_is_the_ridge_regression_of_each_resource_on_the_others():
    data = cohorts(20, 8, each=2)
    used = data.touched().toarray()
    table, penalty = tables.co_use(Histories.of(data), 8).toarray(), 1 + 10 * np.sqrt(used.sum() / 8)
    for resource in range(8):
        others = used * (np.arange(8) != resource)
        literal = np.linalg.solve(others.T @ others + penalty * np.eye(8), others.T @ used[:, resource])
        assert table[:, resource] == pytest.approx(literal, abs=1e-5)


def test_the_linear_ranker_reaches_the_least_penalised_loss():
    lessons, rows, prior = (
        examples(lambda x: x[..., 0] - x[..., 1] ** 3),
        np.arange(600),
        np.array([0, 0, 3.0]),
    )

    def loss(weights):
        return (
            cross_entropy(scores(lessons, rows, weights), lessons.target)
            + PENALTY * sum((weights - prior) ** 2) / 2
        )

    best = fit_linear(lessons, rows, prior, prior).weights
    assert all(loss(best) < loss(best + nudge) for nudge in np.r_[np.eye(3), -np.eye(3)] * 0.1)


def test_a_network_learns_what_no_weighted_sum_can():
    lessons, linear = examples(lambda x: x[..., 0] * x[..., 1], 1500), np.zeros(3, np.float32)
    train, check = np.split(np.arange(1500), [1200])
    network = fit_network(lessons, train, check, linear, np.random.default_rng(1))
    assert (scores(lessons, check, linear, network).argmax(1) == lessons.target[check].argmax(1)).mean() > 0.7


def test_the_networks_gradients_match_the_numerical_ones():
    lessons, rows, random = examples(lambda x: x[..., 0], 5), np.arange(5), np.random.default_rng(1)
    shapes = {"first": (3, 4), "first_bias": 4, "second": (4, 2), "second_bias": 2, "output": 2}
    network, linear = {name: random.normal(0.3, 0.5, shape) for name, shape in shapes.items()}, np.ones(3)
    for name, gradient in network_gradients(lessons, linear, network).items():
        nudge = random.normal(0, 1e-6, gradient.shape)
        up, down = (
            cross_entropy(
                scores(lessons, rows, linear, network | {name: network[name] + s * nudge}), lessons.target
            )
            for s in (1, -1)
        )
        assert (gradient * nudge).sum() == pytest.approx((up - down) / 2, rel=1e-4, abs=1e-12)


def test_a_run_reports_its_held_out_figures_and_each_signal():
    report = fitted().report
    assert report.figures.short_list_hit >= report.figures.hit > report.figures.ndcg > 0.6
    assert report.figures.popular_ndcg < 0.2
    assert {entry.signal for entry in report.contributions if entry.kept} == set(fitted().signals)


def test_where_there_is_nothing_to_learn_figures_stay_at_chance_and_no_method_is_kept():
    random = np.random.default_rng(1)
    events = [(user, resource) for user in range(170) for resource in random.permutation(100)[:7]]
    model = Daily.fit(dataset(170, 100, events=events), Settings())
    assert model.report.figures.hit < 0.14
    refused = {
        entry.signal for entry in model.report.contributions if not entry.kept and entry.gain is not None
    }
    assert refused == {"interest-gru", "ahp-cf", "rough-cf"}
    assert refused.isdisjoint(model.signals)


def test_a_method_that_alone_sees_what_matters_is_kept_and_its_gain_shown():
    paths = [(0, 1, 2, 3), (1, 0, 2, 4)]
    data = dataset(400, 8, events=[(user, resource) for user in range(400) for resource in paths[user % 2]])
    others = [
        "peers",
        "co-use",
        "walk",
        "sequence",
        "next",
        "soon",
        "onward",
        "earlier",
        "ahp-cf",
        "rough-cf",
    ]
    report = Daily.fit(data, Settings(), without=others).report
    best = max(report.contributions, key=lambda entry: entry.gain or 0)
    assert (best.signal, best.kept) == ("interest-gru", True)
    assert best.gain > 0.03


def test_a_run_with_more_to_learn_from_replaces_the_live_one():
    comparison = compare(fitted(), earlier(), DATA, *SAME_NUMBERS)
    assert comparison.visits == (fitted().report.held_out.start > earlier().known_until).sum() > 20
    assert comparison.no_worse


def test_a_worse_run_is_refused():
    blind = Daily.fit(DATA, Settings(), without=set(fitted().signals) - {"popularity", "goal"})
    comparison = compare(blind, earlier(), DATA, *SAME_NUMBERS)
    assert comparison.new_ndcg < comparison.live_ndcg
    assert not comparison.no_worse


def test_runs_are_not_compared_on_visits_that_the_live_one_learnt_from():
    assert compare(fitted(), fitted(), DATA, *SAME_NUMBERS).visits == 0


def test_runs_are_compared_alike_when_resources_have_been_renumbered():
    order = np.arange(N_RESOURCES)[::-1]
    events = replace(DATA.events, resource=order[DATA.events.resource])
    data = replace(DATA, catalogue=DATA.catalogue.take(order), events=events)
    comparison = compare(Daily.fit(data, Settings()), earlier(), data, np.full(DATA.n_users, NONE), order)
    assert comparison.live_ndcg == pytest.approx(
        compare(fitted(), earlier(), DATA, *SAME_NUMBERS).live_ndcg, abs=0.01
    )
