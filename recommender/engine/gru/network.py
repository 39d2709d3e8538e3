"""The network of `interest-gru`, over batches of equally long histories."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from recommender.engine.adam import Weights
from recommender.engine.data import Floats, Ints
from recommender.engine.gru.layers import Back, dense, dense_prelu, flat, gru, sigmoid, softmax

HISTORY = 20
POSITION_SIZE = 8
CONTINUOUS = 2  # the portrait's year and time of joining
TABLES = ("resource", "resource_bias")  # one row a resource
JUDGE = ("attention", "evolve", "hidden", "narrow", "logit")  # the layers of steps 4 to 6


@dataclass(frozen=True)
class Batch:
    history: Ints  # steps × students, oldest first
    major: Ints  # 0 where unknown
    continuous: Floats  # students × CONTINUOUS, standardised


@dataclass(frozen=True)
class Design:
    """Steps 2 and 5 can be switched off, to measure what they add."""

    size: int = 64  # of an embedding and of a state
    positions: bool = True
    crossing: bool = True


def initial_weights(n_resources: int, n_majors: int, size: int, random: np.random.Generator) -> Weights:
    weights = {
        "resource": random.normal(0, 0.1, (n_resources, size)),
        "resource_bias": np.zeros(n_resources),
        "major": np.zeros((n_majors + 1, size)),
        "position": random.normal(0, 0.1, (HISTORY + 1, POSITION_SIZE)),
    }
    for name, shape in {
        "interest": (size + POSITION_SIZE, 3 * size),
        "next": (2 * size, size),
        "attention": (size, size),
        "evolve": (size, 3 * size),
        "hidden": (4 * size + HISTORY + CONTINUOUS, size),
        "narrow": (size, size // 2),
        "logit": (size // 2, 1),
    }.items():
        weights[name] = random.normal(0, shape[0] ** -0.5, shape)
        weights[f"{name}_bias"] = np.zeros(shape[1])
    for name in ("interest", "evolve"):
        weights[f"{name}_recurrent"] = random.normal(0, size**-0.5, (3, size, size))
    for name in ("hidden", "narrow"):
        weights[f"{name}_leak"] = np.full(weights[name].shape[1], 0.25)
    weights["logit"] *= 0  # until it has learnt something, the judge leaves the short list's order alone
    return {name: array.astype(np.float32) for name, array in weights.items()}


def add_rows(table: Floats, rows: Ints, values: Floats) -> None:
    """table[rows] += values, repeats included; `np.add.at` is fast only on flat arrays."""
    size = table.shape[1]
    np.add.at(table.reshape(-1), (rows[..., None] * size + np.arange(size)).ravel(), values.ravel())


def interests(
    weights: Weights, batch: Batch, design: Design, dropout: Floats | float = 1.0
) -> tuple[Floats, Callable[[Floats, Weights], None]]:
    """Steps 2 and 3: [h_t, e_t], with h_t = GRU([e_t, position_t]).

    The major's embedding stands before the first resource, so a newcomer has a state too.
    """
    embedded: Floats = np.concatenate(
        [weights["major"][None, batch.major], weights["resource"][batch.history]]
    )
    embedded *= dropout
    steps, students, size = embedded.shape
    position = design.positions * weights["position"][:steps, None].repeat(students, 1)
    joined = np.concatenate([embedded, position], 2)
    states, gru_back = gru(weights, "interest", joined)

    def back(slope: Floats, gradients: Weights) -> None:
        by_joined, _ = gru_back(slope[:, :, None, :size], gradients)
        by_embedded = (by_joined[..., :size] + slope[..., size:]) * dropout
        gradients["position"][:steps] += design.positions * by_joined[..., size:].sum(1)
        add_rows(gradients["major"], batch.major, by_embedded[0])
        add_rows(gradients["resource"], batch.history, by_embedded[1:])

    return np.concatenate([states[:, :, 0], embedded], 2), back


def judge(
    weights: Weights, batch: Batch, design: Design, states: Floats, candidates: Ints
) -> tuple[Floats, Back]:
    """Steps 4 to 6: a logit for each of the students × candidates, from [h′, v, u] and the candidate c.

    a_t = softmax_t(c · h_t W);  h′ = the last state of a GRU over h_t whose update gate is scaled by a_t;
    v = (c · e_t for each step back from the last, c ⊙ the mean of e_t);  u = the portrait.
    """
    chosen = weights["resource"][candidates]
    students, count, size = chosen.shape
    interest, steps = states[..., :size], len(batch.history)
    keys, keys_back = dense(weights, "attention", interest)
    attention = softmax((keys.transpose(1, 0, 2) @ chosen.transpose(0, 2, 1)).transpose(1, 0, 2).copy(), 0)
    evolved, evolve_back = gru(weights, "evolve", interest, attention)
    history = design.crossing * states[:0:-1, :, size:].transpose(1, 0, 2)
    mean = history.sum(1, keepdims=True) / max(steps, 1)
    inner = np.zeros((students, count, HISTORY), chosen.dtype)
    inner[..., :steps] = chosen @ history.transpose(0, 2, 1)
    portrait = np.concatenate([weights["major"][batch.major], batch.continuous], 1)[:, None].repeat(count, 1)
    joined = np.concatenate([evolved[-1], chosen * mean, chosen, portrait, inner], 2)
    hidden, hidden_back = dense_prelu(weights, "hidden", joined)
    narrow, narrow_back = dense_prelu(weights, "narrow", hidden)
    logits, logit_back = dense(weights, "logit", narrow)

    def back(slope: Floats, gradients: Weights) -> Floats:
        slope = hidden_back(narrow_back(logit_back(slope[..., None], gradients), gradients), gradients)
        by_last, by_product, by_chosen, by_major = np.split(slope[..., : 4 * size], 4, 2)
        by_inner = slope[..., -HISTORY:][..., :steps]
        by_interest, by_attention = evolve_back(by_last[None], gradients)
        by_match = (attention * (by_attention - (attention * by_attention).sum(0))).transpose(1, 0, 2)
        by_interest += keys_back((by_match @ chosen).transpose(1, 0, 2), gradients)
        by_chosen = by_chosen + by_product * mean + by_inner @ history
        by_chosen += by_match.transpose(0, 2, 1) @ keys.transpose(1, 0, 2)
        add_rows(gradients["resource"], candidates, by_chosen)
        add_rows(gradients["major"], batch.major, by_major.sum(1))
        by_history = by_inner.transpose(0, 2, 1) @ chosen
        by_history += (by_product * chosen).sum(1, keepdims=True) / max(steps, 1)
        by_embedded = np.zeros_like(by_interest)
        by_embedded[:0:-1] = design.crossing * by_history.transpose(1, 0, 2)
        return np.concatenate([by_interest, by_embedded], 2)

    return logits[..., 0], back


def next_loss(
    weights: Weights, gradients: Weights, states: Floats, opened: Ints, chance: Floats, emphasis: Floats
) -> tuple[float, Floats, Floats]:
    """Σ −emphasis · log softmax(q_t · e + b)[opened next], q_t = [h_t, e_t] W, over the not yet opened.

    The softmax is estimated from the table's first rows, each of which was drawn with its `chance`.
    Returns the loss, its gradient by the states, and each drawn row's share after the last step.
    """
    queries, queries_back = dense(weights, "next", states)
    table, bias, drawn = weights["resource"], weights["resource_bias"], len(chance)
    # One more column, which ends up as that of the resource opened.
    logits = (flat(queries) @ np.pad(table[:drawn], ((0, 1), (0, 0))).T).reshape(*opened.shape, -1)
    logits += np.pad(bias[:drawn] - np.log(chance), (0, 1))
    step, earlier = np.tril_indices(len(opened))
    logits[step[:, None], np.arange(opened.shape[1]), np.minimum(opened[earlier], drawn)] = -np.inf
    logits[..., drawn] = np.einsum("tsd,tsd->ts", queries, table[opened]) + bias[opened]
    # The softmax in place. Dividing by its totals is left to the smaller arrays.
    logits -= logits.max(axis=2, keepdims=True)
    odds = np.exp(logits, out=logits)
    totals = (flat(odds) @ np.ones(drawn + 1, odds.dtype)).reshape(opened.shape)
    right, scale = odds[..., drawn] / totals, emphasis / totals
    by_opened, by_drawn = emphasis * (right - 1), flat(odds)[:, :drawn]
    gradients["resource"][:drawn] += by_drawn.T @ flat(scale[..., None] * queries)
    gradients["resource_bias"][:drawn] += scale.ravel() @ by_drawn
    add_rows(gradients["resource"], opened, by_opened[..., None] * queries)
    np.add.at(gradients["resource_bias"], opened.ravel(), by_opened.ravel())
    by_queries = scale[..., None] * (by_drawn @ table[:drawn]).reshape(queries.shape)
    by_queries += by_opened[..., None] * table[opened]
    loss = -float((emphasis * np.log(right + 1e-30)).sum())
    return loss, queries_back(by_queries, gradients), odds[-1] / totals[-1, :, None]


def judge_loss(
    weights: Weights, gradients: Weights, batch: Batch, design: Design, states: Floats, candidates: Ints
) -> tuple[float, Floats]:
    """Step 7: binary cross-entropy, the first candidate being the one opened. Returns it and its gradient.

    The k others are drawn from the short list's own distribution, so logit − log k is fitted and the
    logit becomes the log of how far that distribution is off: at serving, the two add up.
    """
    logits, back = judge(weights, batch, design, states, candidates)
    logits = logits - float(np.log(candidates.shape[1] - 1))
    slope = sigmoid(logits)
    slope[:, 0] -= 1
    return float(np.logaddexp(0, logits).sum() - logits[:, 0].sum()), back(slope, gradients)
