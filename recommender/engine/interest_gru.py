"""`interest-gru`: what a student opens next, from the order of what they opened before."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from recommender.engine.adam import Weights, one_thread
from recommender.engine.blocks import top_k
from recommender.engine.data import NONE, Bools, Dataset, Floats, Ints, Profiles, Students
from recommender.engine.gru.layers import dense, softmax
from recommender.engine.gru.network import HISTORY, Batch, Design, initial_weights, interests, judge
from recommender.engine.gru.training import Schedule, train
from recommender.engine.histories import Histories
from recommender.engine.model import Cause, Model, Reason, Settings

SHORT_LIST = 30
SCHEDULE = Schedule(epochs=6, judged=2)
WHOLE = Design()
SOURCES = 5  # how many of the latest resources are tried as a recommendation's cause


@dataclass(frozen=True)
class InterestGRU(Model):
    """The interest state scores every resource, and the evolved interest then re-ranks the best 30."""

    weights: Weights
    design: Design
    mean: Floats  # of the portrait's continuous features
    deviation: Floats

    @classmethod
    def fit(
        cls, data: Dataset, settings: Settings, schedule: Schedule = SCHEDULE, design: Design = WHOLE
    ) -> Self:
        random = np.random.default_rng(settings.seed)
        weights = initial_weights(
            data.n_resources, data.profiles.major.max(initial=NONE) + 1, design.size, random
        )
        weights["resource_bias"] += 0.5 * np.log(data.touched().sum(axis=0) + 0.5)
        known = np.ma.masked_invalid(_continuous(data.profiles))
        mean, deviation = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
        untrained = cls(data.n_resources, weights, design, mean, np.where(deviation > 0, deviation, np.inf))
        return untrained.trained_on(data, settings, schedule)

    def trained_on(self, data: Dataset, settings: Settings, schedule: Schedule) -> Self:
        """A copy that has gone on learning, from data that is numbered alike."""
        weights = {name: array.copy() for name, array in self.weights.items()}
        random = np.random.default_rng([settings.seed, schedule.epochs])
        if data.n_resources:
            with one_thread():
                train(
                    weights, Histories.of(data), self._portraits(data.profiles), self.design, schedule, random
                )
        return replace(self, weights=weights)

    def first_logits(self, histories: Histories, profiles: Profiles) -> Floats:
        """Students × resources, from the interest state alone."""
        queries = np.zeros((len(profiles), self.design.size), np.float32)
        for places, batch in self._batches(histories, profiles):
            queries[places] = self._read(batch)[1]
        return self._logits(queries)

    def score(self, students: Students, allowed: Bools) -> Floats:
        scores = np.zeros(allowed.shape, np.float32)
        for places, batch in self._batches(Histories.of(students), students.profiles):
            states, queries = self._read(batch)
            logits = self._logits(queries)
            short = top_k(np.where(allowed[places], logits, -np.inf), min(SHORT_LIST, self.n_resources))
            if short.size:
                corrections = judge(self.weights, batch, self.design, states, short)[0]
                rows, columns = np.nonzero(short != NONE)
                # Shifted so that no resource on the short list falls below the rest.
                lifts = corrections - corrections.min(axis=1, keepdims=True)
                logits[rows, short[rows, columns]] += lifts[rows, columns]
            scores[places] = logits
        return scores

    def probabilities(self, students: Students, allowed: Bools) -> Floats:
        """The chance that each allowed resource is the next one opened."""
        return allowed * softmax(np.where(allowed, self.score(students, allowed), -1e30))

    def reasons(self, student: Students, resources: Ints) -> list[Reason | None]:
        """The recent resource without which each one's logit would fall the most."""
        _, batch = next(self._batches(Histories.of(student), student.profiles))
        sequence, table = batch.history[:, 0], self.weights["resource"][resources]
        if not len(sequence):
            return [None] * len(resources)
        tried = np.arange(len(sequence))[-SOURCES:]
        # Each copy of the history has one resource blanked, which keeps the others' positions.
        copies = np.zeros(len(tried), int)
        shown = (np.arange(-1, len(sequence))[:, None] != tried)[..., None].astype(np.float32)
        blanked = Batch(batch.history[:, copies], batch.major[copies], batch.continuous[copies])
        falls = (self._read(batch)[1] - self._read(blanked, shown)[1]) @ table.T
        return [
            Reason(Cause.FOLLOWS, int(sequence[tried[fall.argmax()]])) if fall.max() > 0 else None
            for fall in falls.T
        ]

    def _read(self, batch: Batch, shown: Floats | float = 1.0) -> tuple[Floats, Floats]:
        states = interests(self.weights, batch, self.design, shown)[0]
        return states, dense(self.weights, "next", states[-1])[0]

    def _logits(self, queries: Floats) -> Floats:
        return queries @ self.weights["resource"].T + self.weights["resource_bias"]

    def _portraits(self, profiles: Profiles) -> tuple[Ints, Floats]:
        major = np.where(profiles.major + 1 < len(self.weights["major"]), profiles.major + 1, 0)
        standard = np.nan_to_num((_continuous(profiles) - self.mean) / self.deviation)
        return major, standard.clip(-3, 3).astype(np.float32)

    def _batches(self, histories: Histories, profiles: Profiles) -> Iterator[tuple[Ints, Batch]]:
        """Students with equally long histories, each with the last HISTORY resources they touched."""
        rows = np.lexsort((-histories.back, histories.user))
        rows = rows[histories.resource[rows] < self.n_resources]
        counts = np.bincount(histories.user[rows], minlength=histories.n_students)
        ends, lengths = np.cumsum(counts), np.minimum(counts, HISTORY)
        major, continuous = self._portraits(profiles)
        for length in np.unique(lengths):
            places = np.flatnonzero(lengths == length)
            history = histories.resource[rows[ends[places] + np.arange(-length, 0)[:, None]]]
            yield places, Batch(history, major[places], continuous[places])


def _continuous(profiles: Profiles) -> Floats:
    return np.column_stack([profiles.year, profiles.joined])
