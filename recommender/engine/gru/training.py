"""Fitting the network of `interest-gru` to windows of students' histories."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from recommender.engine.adam import Adam, Weights
from recommender.engine.data import Floats, Ints, spans
from recommender.engine.gru.network import (
    HISTORY,
    JUDGE,
    TABLES,
    Batch,
    Design,
    interests,
    judge_loss,
    next_loss,
)
from recommender.engine.histories import Histories

RATE = 0.01
JUDGE_RATE = 0.002
DROPOUT = 0.2
DRAWN = 400  # resources that estimate the softmax of one batch
NEGATIVES = 5


@dataclass(frozen=True)
class Schedule:
    epochs: int
    judged: int  # how many of the last epochs also train steps 4 to 7
    rate: float = RATE


def windows(histories: Histories) -> tuple[Ints, Ints, Ints]:
    """Histories cut, from the end, into runs of up to HISTORY + 1: each one's student, first row, length."""
    counts = -(-histories.lengths // (HISTORY + 1))
    user = np.repeat(np.arange(histories.n_students), counts)
    left = histories.lengths[user] - (HISTORY + 1) * spans(np.zeros_like(counts), counts)
    lengths = np.minimum(left, HISTORY + 1)
    return user, histories.starts[user] + left - lengths, lengths


def batches(lengths: Ints, random: np.random.Generator) -> Iterator[Ints]:
    """Windows of one length, which need no padding."""
    size = int(np.clip(lengths.sum() // 40, 256, 2048))
    order, parts = random.permutation(len(lengths)), []
    for length in np.unique(lengths):
        alike = order[lengths[order] == length]
        parts += np.array_split(alike, -(-len(alike) * length // size))
    return (parts[number] for number in random.permutation(len(parts)))


def train(
    weights: Weights,
    histories: Histories,
    portraits: tuple[Ints, Floats],
    design: Design,
    schedule: Schedule,
    random: np.random.Generator,
) -> None:
    """Change `weights` in place. The rate falls evenly to zero."""
    (user, first, lengths), (major, continuous) = windows(histories), portraits
    people = np.bincount(histories.resource, minlength=len(weights["resource"]))
    draws = (people + 0.1) ** 0.5
    chance = np.minimum(DRAWN * draws / draws.sum(), 1).astype(np.float32)
    adam, done, total = Adam(weights), 0, schedule.epochs * lengths.sum()
    for epoch in range(schedule.epochs):
        judging = epoch >= schedule.epochs - schedule.judged
        for chosen in batches(lengths, random):
            steps = first[chosen] + np.arange(lengths[chosen[0]])[:, None]
            drawn = np.flatnonzero(random.random(len(chance), np.float32) < chance)
            rows, opened = _renumber(drawn, histories.resource[steps], len(chance))
            batch = Batch(opened[:-1], major[user[chosen]], continuous[user[chosen]])
            local = weights | {name: weights[name][rows] for name in TABLES}
            gradients = _gradients(
                local, batch, design, opened, chance[drawn], histories.emphasis[steps], judging, random
            )
            left = 1 - done / total
            done += opened.size
            for name, gradient in gradients.items():
                if name.split("_")[0] in JUDGE:
                    adam.step(name, gradient, JUDGE_RATE * min(1, left * schedule.epochs / schedule.judged))
                else:
                    adam.step(name, gradient, schedule.rate * left, rows if name in TABLES else slice(None))


def _renumber(drawn: Ints, opened: Ints, n_resources: int) -> tuple[Ints, Ints]:
    """The resources of a batch, the drawn ones first, and `opened` as places among them."""
    rows = np.concatenate([drawn, np.setdiff1d(opened, drawn)])
    places = np.empty(n_resources, int)
    places[rows] = np.arange(len(rows))
    return rows, places[opened]


def _gradients(
    weights: Weights,
    batch: Batch,
    design: Design,
    opened: Ints,
    chance: Floats,
    emphasis: Floats,
    judging: bool,
    random: np.random.Generator,
) -> Weights:
    names = (name for name in weights if judging or name.split("_")[0] not in JUDGE)
    gradients = {name: np.zeros_like(weights[name]) for name in names}
    kept = random.random((*opened.shape, weights["resource"].shape[1]), np.float32) > DROPOUT
    states, back = interests(weights, batch, design, kept / np.float32(1 - DROPOUT))
    _, slope, shares = next_loss(weights, gradients, states, opened, chance, emphasis)
    if judging:
        picks = (shares[:, None, :-1].cumsum(2) < random.random((len(shares), NEGATIVES, 1))).sum(2)
        # The last share is that of the resource opened: the short list may well draw it too.
        negatives = np.where(picks < len(chance), picks, opened[-1, :, None])
        slope += judge_loss(weights, gradients, batch, design, states, np.c_[opened[-1], negatives])[1]
    back(slope, gradients)
    return gradients
