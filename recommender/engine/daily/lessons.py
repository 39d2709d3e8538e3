"""Hidden visits as the ranker sees them: each one's short list, described by signals that never saw it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import vstack

from recommender.engine.blocks import top_k
from recommender.engine.content import Content
from recommender.engine.daily.candidates import LENGTH, short_list
from recommender.engine.daily.fitting import CHUNK, Examples
from recommender.engine.daily.moment import Moment
from recommender.engine.daily.signals import STEERING, Signals, prior_weights
from recommender.engine.daily.visits import PAGE, Visits, before, found, ndcg, replay
from recommender.engine.data import NONE, Dataset, Floats, Ints

PADDING = -1e4
SAMPLE = 2000  # visits that set each feature's scale


@dataclass(frozen=True)
class Lessons:
    visits: Visits
    resources: Ints  # visits × candidates
    popular_ndcg: Floats
    names: list[str]
    columns: Ints  # the features that are learnt, among `names`
    mean: Floats
    deviation: Floats
    examples: Examples

    @classmethod
    def of(cls, data: Dataset, content: Content, folds: list[Visits], signals: Iterable[Signals]) -> Self:
        """`signals` gives each fold's in turn, so that only one set need be in memory."""
        visits = Visits(
            np.concatenate([fold.user for fold in folds]),
            np.concatenate([fold.start for fold in folds]),
            vstack([fold.opened for fold in folds], format="csr"),
        )
        resources = np.empty((len(visits), min(LENGTH, data.n_resources)), np.int32)
        popular, done, features = np.empty((len(visits), PAGE), int), 0, np.empty(0, np.float16)
        for fold, fitted in zip(folds, signals, strict=True):
            chart = np.argsort(-before(data, fold).touched().sum(axis=0), kind="stable")[:1000]
            for places, students, allowed in replay(data, fold):
                short = short_list(fitted, Moment(students, content), allowed)
                if not features.size:
                    precision = np.float16 if len(visits) > 10_000 else np.float32
                    features = np.empty((*resources.shape, len(short.names)), precision)
                resources[done + places], features[done + places] = short.resources, short.features
                best = top_k(np.where(allowed[:, chart], -np.arange(len(chart)), -np.inf), PAGE)
                popular[done + places] = np.append(chart, [NONE])[best]
            done += len(fold)
        columns, mean, deviation, examples = _standardise(visits, resources, short.names, features)
        return cls(visits, resources, ndcg(visits, popular), short.names, columns, mean, deviation, examples)

    @property
    def prior(self) -> Floats:
        """Of the standardised features."""
        return prior_weights(self.names)[self.columns] * self.deviation

    def columns_of(self, signal: str) -> Ints:
        return np.flatnonzero([self.names[column].startswith(f"{signal}.") for column in self.columns])

    def useful(self, rows: Ints) -> Ints:
        """Those at which a candidate was opened."""
        return rows[self.examples.target[rows].any(axis=1)]


def _standardise(
    visits: Visits, resources: Ints, names: list[str], features: Floats
) -> tuple[Ints, Floats, Floats, Examples]:
    """Overwrites `features`, which is by far the largest array of a run."""
    sample = features[:: 1 + len(features) // SAMPLE].reshape(-1, len(names)).astype(np.float32)
    ones = np.full(len(sample), 1 / len(sample), np.float32)
    mean = ones @ sample
    deviation = np.sqrt(ones @ np.square(sample - mean))
    learnt = (deviation > 0.005) & ~np.isin(names, STEERING)
    columns, fixed = np.flatnonzero(learnt), prior_weights(names) * ~learnt
    mean, deviation = mean[columns], deviation[columns]
    offset = np.where(resources == NONE, PADDING, 0).astype(np.float32)
    standard = features.reshape(-1)[: resources.size * len(columns)].reshape(*resources.shape, len(columns))
    for start in range(0, len(features), CHUNK):
        part = features[start : start + CHUNK].astype(np.float32)
        offset[start : start + CHUNK] += part @ fixed
        standard[start : start + CHUNK] = (part.take(columns, axis=2) - mean) / deviation
    # Many visits of one student, or openings at one visit, count for more than one, but not in proportion.
    hits = found(visits, resources)
    weights = (np.bincount(visits.user)[visits.user] * hits.sum(axis=1).clip(1)) ** -0.5
    weights /= np.diff(visits.opened.indptr) ** 0.25
    return columns, mean, deviation, Examples(standard, offset, (hits * weights[:, None]).astype(np.float32))
