"""`interest-gru`: what a student opens next, from the order of what they opened before."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from recommender.engine.adam import Weights, one_thread
from recommender.engine.blocks import best_allowed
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
        return self._scores(list(self._batches(Histories.of(students), students.profiles)), allowed)

    def probabilities(self, students: Students, allowed: Bools) -> Floats:
        """The chance that each allowed resource is the next one opened."""
        return allowed * softmax(np.where(allowed, self.score(students, allowed), -1e30))

    def reasons(self, student: Students, resources: Ints) -> list[Reason | None]:
        _, batch = next(self._batches(Histories.of(student), student.profiles))
        return _following(self._sources(batch, resources[None])[0])

    def explained(self, students: Students, k: int, allowed: Bools) -> tuple[Ints, list[Reason | None]]:
        batches = list(self._batches(Histories.of(students), students.profiles))
        best = best_allowed(self._scores(batches, allowed), allowed, k)
        sources = np.full(best.shape, NONE)
        for places, batch in batches if self.n_resources else ():
            sources[places] = self._sources(batch, best[places])
        return best, _following(sources[best != NONE])

    def _scores(self, batches: list[tuple[Ints, Batch]], allowed: Bools) -> Floats:
        queries, states = np.zeros((len(allowed), self.design.size), np.float32), []
        for places, batch in batches:
            read, queries[places] = self._read(batch)
            states.append(read)
        logits = self._logits(queries)  # for all at once, since it reads the whole table
        best = best_allowed(logits, allowed, min(SHORT_LIST, self.n_resources))
        for (places, batch), read in zip(batches, states, strict=True):
            if (short := best[places]).size:
                corrections = judge(self.weights, batch, self.design, read, short)[0]
                rows, columns = np.nonzero(short != NONE)
                # Shifted so that no resource on the short list falls below the rest.
                lifts = corrections - corrections.min(axis=1, keepdims=True)
                logits[places[rows], short[rows, columns]] += lifts[rows, columns]
        return logits

    def _sources(self, batch: Batch, resources: Ints) -> Ints:
        """For each student's row of resources: the recent one without which each logit would fall the most."""
        steps, students = batch.history.shape
        if not steps:
            return np.full(resources.shape, NONE)
        # Each copy of a history but the first has one resource blanked, which keeps the others' positions.
        tried = np.append(steps, np.arange(steps)[-SOURCES:])
        copies = np.repeat(np.arange(students), len(tried))
        shown = (np.arange(-1, steps)[:, None] != np.tile(tried, students))[..., None].astype(np.float32)
        blanked = Batch(batch.history[:, copies], batch.major[copies], batch.continuous[copies])
        queries = self._read(blanked, shown)[1].reshape(students, len(tried), -1)
        falls = (queries[:, :1] - queries[:, 1:]) @ self.weights["resource"][resources].transpose(0, 2, 1)
        sources = batch.history[tried[1 + falls.argmax(axis=1)], np.arange(students)[:, None]]
        return np.where(falls.max(axis=1) > 0, sources, NONE)

    def _read(self, batch: Batch, shown: Floats | float = 1.0) -> tuple[Floats, Floats]:
        states = interests(self.weights, batch, self.design, shown)[0]
        return states, dense(self.weights, "next", states[-1])[0]

    def _logits(self, queries: Floats) -> Floats:
        logits = queries @ self.weights["resource"].T
        logits += self.weights["resource_bias"]
        return logits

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


def _following(sources: Ints) -> list[Reason | None]:
    return [None if source == NONE else Reason(Cause.FOLLOWS, source) for source in sources.tolist()]


def _continuous(profiles: Profiles) -> Floats:
    return np.column_stack([profiles.year, profiles.joined])
