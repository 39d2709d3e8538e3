from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.data import NONE
from recommender.engine.gru.network import (
    HISTORY,
    Batch,
    Design,
    initial_weights,
    interests,
    judge,
    judge_loss,
    next_loss,
)
from recommender.engine.gru.training import Schedule, windows
from recommender.engine.histories import Histories
from recommender.engine.interest_gru import InterestGRU
from recommender.engine.lists import recommend
from recommender.engine.model import Cause, Reason, Settings
from tests.recommender.engine.datasets import dataset

SIZE = 4
OPENED = np.array([[0, 5], [3, 1], [6, 3], [2, 4]])
BATCH = Batch(OPENED[:-1], np.array([1, 0]), np.array([[0.5, -1], [0, 2]]))
CANDIDATES = np.array([[2, 1, 1], [4, 0, 6]])


def random_weights():
    random = np.random.default_rng(1)
    return {name: random.normal(0, 0.5, w.shape) for name, w in initial_weights(7, 1, SIZE, random).items()}


def literal_gru(w, name, inputs, attention):
    state, states = np.zeros(SIZE), []
    for x, a in zip(inputs, attention, strict=True):
        given, echo = (
            np.split(x @ w[name] + w[f"{name}_bias"], 3),
            [state @ u for u in w[f"{name}_recurrent"]],
        )
        reset, update = (1 / (1 + np.exp(-given[gate] - echo[gate])) for gate in (0, 1))
        state = (1 - a * update) * state + a * update * np.tanh(given[2] + reset * echo[2])
        states.append(state)
    return states


def test_logits_follow_the_literal_steps():
    w = random_weights()
    logits, _ = judge(w, BATCH, Design(), interests(w, BATCH, Design())[0], CANDIDATES)
    for (student, place), resource in np.ndenumerate(CANDIDATES):
        major, candidate = w["major"][BATCH.major[student]], w["resource"][resource]
        history = w["resource"][BATCH.history[:, student]]
        joined = [np.r_[embedding, w["position"][step]] for step, embedding in enumerate([major, *history])]
        states = literal_gru(w, "interest", joined, [1] * 4)
        match = np.exp([candidate @ (state @ w["attention"] + w["attention_bias"]) for state in states])
        evolved = literal_gru(w, "evolve", states, match / match.sum())[-1]
        inner = np.r_[history[::-1] @ candidate, np.zeros(HISTORY - 3)]
        x = np.r_[
            evolved, candidate * history.mean(axis=0), candidate, major, BATCH.continuous[student], inner
        ]
        for layer in ("hidden", "narrow"):
            x = x @ w[layer] + w[f"{layer}_bias"]
            x = np.maximum(x, 0) + w[f"{layer}_leak"] * np.minimum(x, 0)
        assert logits[student, place] == pytest.approx((x @ w["logit"] + w["logit_bias"])[0])


def test_the_evolved_interest_is_added_to_the_first_score_of_the_short_list():
    w, design = random_weights(), Design(SIZE)
    model = InterestGRU(7, w, design, np.zeros(2), np.ones(2))
    student = dataset(1, 7, events=[(0, 3), (0, 5)]).students(np.array([0]))
    batch = Batch(np.array([[3], [5]]), np.array([0]), np.zeros((1, 2)))
    logits, _ = judge(w, batch, design, interests(w, batch, design)[0], np.arange(7)[None])
    first = model.first_logits(Histories.of(student), student.profiles)
    assert model.score(student, np.ones((1, 7), bool)) == pytest.approx(
        first + logits - logits.min(), abs=1e-5
    )


@pytest.mark.parametrize("design", [Design(), Design(positions=False, crossing=False)])
def test_every_gradient_matches_the_numerical_one(design):
    weights, random = random_weights(), np.random.default_rng(2)
    dropout, emphasis = random.integers(0, 3, (4, 2, SIZE)), random.random((4, 2))

    def loss_and_gradients(w):
        gradients = {name: np.zeros_like(array) for name, array in w.items()}
        states, back = interests(w, BATCH, design, dropout)
        first, slope, _ = next_loss(w, gradients, states, OPENED, np.array([1, 0.5, 0.8, 0.3, 1]), emphasis)
        second, more = judge_loss(w, gradients, BATCH, design, states, CANDIDATES)
        back(slope + more, gradients)
        return first + second, gradients

    for name, gradient in loss_and_gradients(weights)[1].items():
        for nudge in random.normal(0, 1e-6, (3, *gradient.shape)):
            up, down = (loss_and_gradients(weights | {name: weights[name] + s * nudge})[0] for s in (1, -1))
            assert (gradient * nudge).sum() == pytest.approx((up - down) / 2, rel=1e-4, abs=1e-12), name


def test_it_learns_an_order_that_neither_the_set_nor_the_last_resource_shows():
    paths = [(0, 1, 2, 3), (1, 0, 2, 4)]
    data = dataset(200, 8, events=[(user, resource) for user in range(200) for resource in paths[user % 2]])
    model = InterestGRU.fit(data, Settings(), Schedule(epochs=15, judged=4))
    begun = dataset(2, 8, events=[(user, resource) for user in (0, 1) for resource in paths[user][:3]])
    newcomers = replace(begun.students(np.arange(2)), row=np.full(2, NONE))
    assert recommend(model, newcomers, 1).tolist() == [[3], [4]]
    chances = model.probabilities(newcomers, np.tile(np.arange(8) > 2, (2, 1)))
    assert chances.sum(axis=1) == pytest.approx([1, 1])
    assert min(chances[0, 3], chances[1, 4]) > 0.8


def test_the_reason_is_the_resource_that_led_there_even_when_it_was_not_the_last():
    paths = [(user % 4, 8 + user // 4 % 5, 4 + user % 4) for user in range(200)]
    data = dataset(200, 13, events=[(user, resource) for user, path in enumerate(paths) for resource in path])
    model = InterestGRU.fit(data, Settings(), Schedule(epochs=15, judged=2))
    student = dataset(1, 13, events=[(0, 2), (0, 9)]).students(np.array([0]))
    assert model.reasons(student, recommend(model, student, 1)[0]) == [Reason(Cause.FOLLOWS, 2)]


def test_windows_cover_each_history_once_and_the_latest_is_full():
    data = dataset(3, 50, events=[*((0, resource) for resource in range(45)), (2, 7)])
    assert np.transpose(windows(Histories.of(data))).tolist() == [
        [0, 24, 21],
        [0, 3, 21],
        [0, 0, 3],
        [2, 45, 1],
    ]
