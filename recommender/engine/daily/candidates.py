"""The short list: the signals vote for about a hundred resources, and then describe each."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.blocks import top_k
from recommender.engine.daily.moment import Moment, Reading
from recommender.engine.daily.signals import Signals
from recommender.engine.data import NONE, Bools, Floats, Ints

LENGTH = 100
FOR_OTHER_SUBJECTS = 6
FOR_FRESH = 4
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
    fading: Floats | None = None,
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
        votes -= np.abs(votes, where=allowed, out=np.zeros_like(votes)) * -np.expm1(-fading / 2)
    if freshness is not None and freshness.any():
        _reserve(votes, np.where(freshness > 0, votes * freshness.clip(1e-9), -np.inf), FOR_FRESH)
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
    votes, counted = np.zeros(allowed.shape, np.float32), np.empty(allowed.shape, np.float32)
    mask = allowed.astype(np.float32)
    for reading in readings:
        for say, scores in reading.proposals:
            np.multiply(scores, mask, out=counted)
            counted *= say / counted.max(axis=1, keepdims=True, initial=1e-4)
            votes += counted
    votes[~allowed] = -np.inf
    return votes


def _varied_best(votes: Floats, subject: Ints, length: int) -> Ints:
    """Where one subject would take the whole short list, a few places go to the best of the others."""
    best = top_k(votes, length)
    subjects = np.where(best == NONE, NONE, subject[best])
    leading = np.sort(subjects, axis=1)[:, length // 2, None]
    crowded = (leading[:, 0] != NONE) & ((subjects != leading).sum(axis=1) < FOR_OTHER_SUBJECTS)
    if crowded.any():
        again = votes[crowded]
        _reserve(again, np.where(subject != leading[crowded], again, -np.inf), FOR_OTHER_SUBJECTS)
        best[crowded] = top_k(again, length)
    return best


def _reserve(votes: Floats, claims: Floats, places: int) -> None:
    best = top_k(claims, places)
    rows, columns = np.nonzero(best != NONE)
    votes[rows, best[rows, columns]] += RESERVED
