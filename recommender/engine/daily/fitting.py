"""Fitting the ranker to hidden visits. The loss is the cross-entropy of a softmax over each short list."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.adam import Adam, Weights
from recommender.engine.daily.ranker import layers
from recommender.engine.data import Bools, Floats, Ints, Table
from recommender.engine.gru.layers import flat, softmax

PENALTY = 50.0  # on the square of each standardised weight's distance from its prior
WIDTHS = 64, 32
RATE = 0.003
DECAY = 0.05
MOST_EPOCHS = 16
PATIENCE = 2  # epochs without PROGRESS
PROGRESS = 0.003  # a fall in loss, for each visit
CONTENDERS = 12
SAMPLED = 28
BATCH = 64
CHUNK = 256


@dataclass(frozen=True)
class Examples(Table):
    """One row a visit."""

    standard: Floats  # visits × candidates × features
    offset: Floats  # visits × candidates: the part of the score that is not learnt; very low for padding
    target: Floats  # visits × candidates: the visit's weight, shared among what was opened


@dataclass(frozen=True)
class Linear:
    weights: Floats
    covariance: Floats  # the inverse Hessian of the loss

    def without(self, columns: Ints) -> tuple[Floats, float]:
        """The best weights with `columns` at 0, and the rise in loss, taking the loss to be quadratic."""
        pull = np.linalg.solve(self.covariance[np.ix_(columns, columns)], self.weights[columns])
        return self.weights - self.covariance[:, columns] @ pull, float(pull @ self.weights[columns] / 2)


def fit_linear(examples: Examples, rows: Ints, prior: Floats, start: Floats) -> Linear:
    """Newton's method, halving any step that does not lower the loss."""
    weights, best, step, lowest = start, start, np.zeros_like(start), np.inf
    covariance: Floats = np.eye(len(prior)) / PENALTY
    for _ in range(30):
        loss, gradient, hessian = _expand(examples, rows, weights.astype(np.float32))
        loss += PENALTY * float(((weights - prior) ** 2).sum()) / 2
        if loss < lowest:
            gradient += PENALTY * (weights - prior)
            best, lowest, covariance = weights, loss, np.linalg.inv(hessian + PENALTY * np.eye(len(prior)))
            step = covariance @ gradient
            if gradient @ step < 0.02 * examples.target[rows].sum() + 1e-6:
                return Linear((best - step).astype(np.float32), covariance)
        else:
            step = step / 2
        weights = best - step
    return Linear(best.astype(np.float32), covariance)


def fit_network(
    examples: Examples, train: Ints, check: Ints, linear: Floats, random: np.random.Generator
) -> Weights | None:
    """A network to add to the linear score, at its best on `check`; None if it never helps there."""
    sizes = examples.standard.shape[-1], *WIDTHS
    drawn = {
        "first": random.normal(0, sizes[0] ** -0.5, sizes[:2]),
        "first_bias": np.zeros(sizes[1]),
        "second": random.normal(0, sizes[1] ** -0.5, sizes[1:]),
        "second_bias": np.zeros(sizes[2]),
        "output": np.zeros(sizes[2]),
    }
    network: Weights = {name: array.astype(np.float32) for name, array in drawn.items()}
    # The running average of the weights is steadier than any one step's.
    average, adam = {name: array.copy() for name, array in network.items()}, Adam(network)
    best, lowest, waited = None, _loss(examples, check, linear, average), 0
    logits = scores(examples, np.arange(len(examples)), linear)
    kept = (logits >= np.sort(logits)[:, -CONTENDERS:][:, :1]) | (examples.target > 0)
    for _ in range(MOST_EPOCHS):
        batches = _parts(random.permutation(train), BATCH)
        for rows in batches:
            for name, gradient in network_gradients(
                _sample(examples, rows, kept, random), linear, network
            ).items():
                network[name] *= 1 - RATE * DECAY
                adam.step(name, gradient, RATE)
                average[name] += min(1, 2 / len(batches)) * (network[name] - average[name])
        loss = _loss(examples, check, linear, average)
        waited = 0 if loss < lowest - PROGRESS * examples.target[check].sum() else waited + 1
        if loss < lowest:
            best, lowest = {name: array.copy() for name, array in average.items()}, loss
        if waited >= PATIENCE:
            break
    return best


def _sample(examples: Examples, rows: Ints, kept: Bools, random: np.random.Generator) -> Examples:
    """The `kept` candidates, and a few of the others that stand for them all."""
    width, kept = min(SAMPLED, kept.shape[1]), kept[rows]
    columns = np.argpartition(random.random(kept.shape) - kept, width - 1)[:, :width]
    drawn = ~np.take_along_axis(kept, columns, axis=1)
    stands_for = (~kept).sum(axis=1, keepdims=True) / drawn.sum(axis=1, keepdims=True).clip(1)
    cells = rows[:, None], columns
    offset = examples.offset[cells] + np.log(np.where(drawn, stands_for, 1), dtype=np.float32)
    return Examples(examples.standard[cells], offset, examples.target[cells])


def network_gradients(batch: Examples, linear: Floats, network: Weights) -> Weights:
    standard = flat(batch.standard).astype(linear.dtype)
    first, second, output = layers(network, standard)
    shares = softmax((standard @ linear + output).reshape(batch.offset.shape) + batch.offset)
    slope = (shares * batch.target.sum(axis=1, keepdims=True) - batch.target).ravel()
    by_second = np.outer(slope, network["output"]) * (second > 0)
    by_first = (by_second @ network["second"].T) * (first > 0)
    return {
        "first": standard.T @ by_first,
        "first_bias": by_first.sum(axis=0),
        "second": first.T @ by_second,
        "second_bias": by_second.sum(axis=0),
        "output": slope @ second,
    }


def scores(examples: Examples, rows: Ints, linear: Floats, network: Weights | None = None) -> Floats:
    parts = []
    for part in _parts(rows, CHUNK):
        standard = flat(examples.standard[part]).astype(linear.dtype)
        parts.append(standard @ linear + (layers(network, standard)[-1] if network else 0))
    return np.concatenate(parts).reshape(len(rows), examples.offset.shape[1]) + examples.offset[rows]


def cross_entropy(logits: Floats, target: Floats) -> float:
    return -float((target * np.log(softmax(logits) + 1e-30)).sum(dtype=float))


def _loss(examples: Examples, rows: Ints, linear: Floats, network: Weights) -> float:
    return cross_entropy(scores(examples, rows, linear, network), examples.target[rows])


def _expand(examples: Examples, rows: Ints, weights: Floats) -> tuple[float, Floats, Floats]:
    """The loss, its gradient Σ (p − y) x, and its Hessian Σ p (x − x̄)(x − x̄)ᵀ, with x̄ = Σ p x."""
    loss, gradient, hessian = 0.0, np.zeros(len(weights)), np.zeros((len(weights),) * 2)
    for part in _parts(rows, CHUNK):
        standard, target = examples.standard[part].astype(np.float32, copy=False), examples.target[part]
        logits = (flat(standard) @ weights).reshape(target.shape) + examples.offset[part]
        shares = softmax(logits)
        standard -= shares[:, None] @ standard
        loss += cross_entropy(logits, target)
        gradient -= target.ravel() @ flat(standard)
        standard *= np.sqrt(shares * target.sum(axis=1, keepdims=True))[..., None]
        hessian += flat(standard).T @ flat(standard)
    return loss, gradient, hessian


def _parts(rows: Ints, size: int) -> list[Ints]:
    return np.array_split(rows, max(1, len(rows) // size))
