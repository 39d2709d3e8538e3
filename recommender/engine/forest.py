"""`forest`: which resources a student will complete within a month, fused with `ahp-cf` for the untouched."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from recommender.engine.ahp import DEFAULT_WEIGHTS
from recommender.engine.ahp_cf import AhpCF
from recommender.engine.behaviour_windows import Pairs
from recommender.engine.blocks import blocks, top_k
from recommender.engine.data import DAY, NONE, Action, Bools, Dataset, Floats, Ints, Students
from recommender.engine.model import Cause, Forecaster, Reason, Settings
from recommender.engine.trees import Judges

Forecast = tuple[Ints, Ints, Floats]

HORIZON = 30 * DAY
CUTS = 6  # past moments to learn from, a week apart
MOST_EXAMPLES = 300_000
LEAST_COMPLETIONS = 10
UNTOUCHED = 5  # forecast for each student
CALIBRATION_STUDENTS = 1000


@dataclass(frozen=True)
class Forest(Forecaster):
    """For a touched resource, the forest's chance of completion.

    For the others, `ahp-cf`'s score times the rate at which such scores led to completion last month.
    """

    judges: Judges | None  # None: too few completions to learn from, so recent activity stands in
    resources: Floats  # their features
    neighbours: AhpCF
    untouched_rate: float
    weights: tuple[float, ...]
    now: float

    @classmethod
    def fit(cls, data: Dataset, settings: Settings) -> Self:
        weights = settings.behaviour_weights or DEFAULT_WEIGHTS
        end = float(np.fmax.reduce(data.events.time, initial=np.nan))
        now = float(np.fmax(settings.now, end))
        pairs = Pairs.of(data.events, now, weights)
        return cls(
            n_resources=data.n_resources,
            judges=_grow(data, end, weights, settings.seed),
            resources=pairs.summary(pairs.resource, data.n_resources),
            neighbours=AhpCF.fit(data, settings),
            untouched_rate=_untouched_rate(data, end - HORIZON, settings),
            weights=weights,
            now=now,
        )

    def touched_chances(self, students: Students) -> Forecast:
        """The forest alone: places in the batch, the resources they touched, and the chance of completion."""
        pairs = Pairs.of(students.events, np.fmax(students.now, self.now), self.weights)
        if self.judges is None:
            return pairs.user, pairs.resource, 0.01 + 0.5 * np.tanh(pairs.columns["score_14"])
        features = pairs.features(pairs.summary(pairs.user, len(students)), self.resources)
        return pairs.user, pairs.resource, self.judges.chance(features)

    def forecast(self, students: Students) -> Forecast:
        places, resources, scores = _best_untouched(self.neighbours, students)
        return _joined([self.touched_chances(students), (places, resources, self.untouched_rate * scores)])

    def score(self, students: Students, allowed: Bools) -> Floats:
        scores = self.untouched_rate * self.neighbours.score(students, allowed)
        places, resources, chances = self.touched_chances(students)
        scores[places, resources] = chances
        return scores

    def reasons(self, student: Students, resources: Ints) -> list[Reason | None]:
        touched, others = (
            np.isin(resources, student.events.resource),
            self.neighbours.reasons(student, resources),
        )
        return [
            Reason(Cause.UNFINISHED) if own else other for own, other in zip(touched, others, strict=True)
        ]


def _completed(data: Dataset, cut: float, users: Ints, resources: Ints) -> Bools:
    events = data.events
    done = events.take(
        (events.action == Action.COMPLETE) & (events.time > cut) & (events.time <= cut + HORIZON)
    )
    return np.isin(users.astype(np.int64) << 32 | resources, done.user.astype(np.int64) << 32 | done.resource)


def _grow(data: Dataset, end: float, weights: tuple[float, ...], seed: int) -> Judges | None:
    """Learn from past moments: the features as they stood then, and what was completed in the month after."""
    random, examples = np.random.default_rng(seed), []
    for cut in end - HORIZON - 7 * DAY * np.arange(CUTS):
        pairs = Pairs.of(data.events.take(data.events.time <= cut), cut, weights)
        some = pairs.take(random.permutation(len(pairs.user))[: MOST_EXAMPLES // 2])
        users, resources = (
            pairs.summary(pairs.user, data.n_users),
            pairs.summary(pairs.resource, data.n_resources),
        )
        examples.append((some.features(users, resources), _completed(data, cut, some.user, some.resource)))
        if sum(len(labels) for _, labels in examples) >= MOST_EXAMPLES:
            break
    features, labels = map(np.concatenate, zip(*examples, strict=True))
    if min(labels.sum(), (~labels).sum()) < LEAST_COMPLETIONS:
        return None
    return Judges.fit(features, labels, random)


def _best_untouched(model: AhpCF, students: Students) -> Forecast:
    parts: list[Forecast] = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
    for places in blocks(len(students), model.n_resources):
        batch = students.take(places)
        allowed = batch.touched(model.n_resources).toarray() == 0
        scores = model.score(batch, allowed)
        best = top_k(np.where(allowed & (scores > 0), scores, -np.inf), UNTOUCHED)
        rows, columns = np.nonzero(best != NONE)
        parts.append((places[rows], best[rows, columns], scores[rows, best[rows, columns]]))
    return _joined(parts)


def _joined(parts: list[Forecast]) -> Forecast:
    places, resources, scores = zip(*parts, strict=True)
    return np.concatenate(places), np.concatenate(resources), np.concatenate(scores)


def _untouched_rate(data: Dataset, cut: float, settings: Settings) -> float:
    """Completions for each unit of `ahp-cf`'s score, had it been asked at `cut`; 1% until that is known."""
    past = replace(
        data,
        events=data.events.take(data.events.time <= cut),
        ratings=data.ratings.take(data.ratings.time <= cut),
    )
    users = np.random.default_rng(settings.seed).permutation(np.unique(past.events.user))[
        :CALIBRATION_STUDENTS
    ]
    places, resources, scores = _best_untouched(AhpCF.fit(past, settings), past.students(users))
    return float((_completed(data, cut, users[places], resources).sum() + 1) / (scores.sum() + 100))
