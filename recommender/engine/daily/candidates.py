"""The short list: the signals vote for about a hundred resources, and then describe each."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.blocks import top_k
from recommender.engine.daily.moment import Moment, Reading
from recommender.engine.daily.signals import Signals
from recommender.engine.data import NONE, Bools, Floats, Ints
from recommender.engine.sparse import row_maxima, row_numbers, row_sizes

LENGTH = 100
FOR_OTHER_SUBJECTS = 6
FOR_FRESH = 4
LEAST_BEST = 1e-4  # so that a signal with next to nothing to say does not get its whole say
RESERVED = 1e3  # more votes than all signals have


@dataclass(frozen=True)
class ShortList:
    resources: Ints  # students × candidates, padded with NONE
    names: list[str]  # each is "signal.feature"
    features: Floats  # students × candidates × names
    votes: Floats  # students × all resources
    readings: dict[str, Reading]


def short_list(
    signals: Signals,
    moment: Moment,
    allowed: Bools,
    length: int = LENGTH,
    fading: csr_array | None = None,
    freshness: Floats | None = None,
    wanted: Ints | None = None,
) -> ShortList:
    """`fading` costs a resource votes, fresh ones have a few places, and `wanted` are all in."""
    if not moment.n_resources:
        return ShortList(
            np.zeros(allowed.shape, int), [], np.zeros((*allowed.shape, 0)), np.zeros(allowed.shape), {}
        )
    readings = {name: signal.read(moment) for name, signal in signals.items()}
    votes = _votes(list(readings.values()), allowed)
    if fading is not None:
        cells = row_numbers(fading), fading.indices
        votes[cells] -= np.where(allowed[cells], np.abs(votes[cells]), 0) * -np.expm1(-fading.data / 2)
    if freshness is not None and len(fresh := np.flatnonzero(freshness > 0)):
        best = top_k(votes.take(fresh, axis=1) * freshness[fresh].clip(1e-9), FOR_FRESH)
        _reserve(votes, np.append(fresh, [NONE])[best])
    if wanted is not None:
        votes[:, wanted] += 3 * RESERVED
    resources = _varied_best(votes, moment.content.subject, min(length, moment.n_resources))
    # Padding repeats the first candidate, so that it never sets a feature's largest value.
    padded = np.where(resources == NONE, resources[:, :1].clip(0), resources)
    described = {
        f"{signal}.{name}": values
        for signal, reading in readings.items()
        for name, values in reading.describe(padded).items()
    }
    features = np.empty((len(described), *resources.shape), np.float32)
    for layer, values in zip(features, described.values(), strict=True):
        layer[:] = values
    return ShortList(
        resources, list(described), np.ascontiguousarray(features.transpose(1, 2, 0)), votes, readings
    )


def _votes(readings: list[Reading], allowed: Bools) -> Floats:
    """Σ say · score / the best allowed score, and −∞ for what is not allowed."""
    proposals = [proposal for reading in readings for proposal in reading.proposals]
    by_row = [(say, iter(scores)) for say, scores in proposals if not isinstance(scores, csr_array)]
    votes, counted = np.zeros(allowed.shape, np.float32), np.empty(allowed.shape[1], np.float32)
    for total, open_to in zip(votes, allowed, strict=True):  # One row stays in the processor's cache.
        mask = open_to.astype(np.float32)
        for say, rows in by_row:
            np.multiply(next(rows), mask, out=counted)
            counted *= say / counted.max(initial=LEAST_BEST)
            total += counted
        total[~open_to] = -np.inf
    starts, is_allowed = np.arange(len(votes)) * len(counted), allowed.ravel()
    for say, scores in proposals:
        if isinstance(scores, csr_array) and scores.nnz:
            counts = row_sizes(scores)
            cells = starts.repeat(counts) + scores.indices
            best = np.maximum(row_maxima(scores, scores.data * is_allowed.take(cells)), LEAST_BEST)
            np.add.at(votes.ravel(), cells, scores.data * (say / best).repeat(counts))
    return votes


def _varied_best(votes: Floats, subject: Ints, length: int) -> Ints:
    """Where one subject would take the whole short list, a few places go to the best of the others."""
    best = top_k(votes, length)
    subjects = np.where(best == NONE, NONE, subject[best])
    leading = np.sort(subjects, axis=1)[:, length // 2, None]
    crowded = (leading[:, 0] != NONE) & ((subjects != leading).sum(axis=1) < FOR_OTHER_SUBJECTS)
    if crowded.any():
        again = votes[crowded]
        _reserve(again, top_k(np.where(subject != leading[crowded], again, -np.inf), FOR_OTHER_SUBJECTS))
        best[crowded] = top_k(again, length)
    return best


def _reserve(votes: Floats, best: Ints) -> None:
    rows, columns = np.nonzero(best != NONE)
    votes[rows, best[rows, columns]] += RESERVED
