"""The published methods as signals."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from recommender.engine.daily.moment import Features, Moment, Reading, Reasons, Signal, at, one_by_one
from recommender.engine.data import Floats, Ints, Students
from recommender.engine.gru.layers import softmax
from recommender.engine.interest_gru import InterestGRU
from recommender.engine.model import Model


@dataclass(frozen=True)
class Method(Signal):
    """A model's scores, from 0 for its average resource to 1 for its best."""

    model: Model

    def read(self, moment: Moment) -> Reading:
        students = moment.students.within(self.model.n_resources)
        touched = students.touched(self.model.n_resources)
        allowed, seen = np.ones(touched.shape, bool), touched.nonzero()
        allowed[seen] = False
        scores: Floats = self.model.score(students, allowed).astype(np.float32, copy=False)
        scores[seen] = 0
        untouched = (touched.shape[1] - np.diff(touched.indptr)).clip(1).astype(np.float32)
        scores -= (scores.sum(axis=1) / untouched)[:, None]
        scores[seen] = 0
        scores /= scores.max(axis=1, keepdims=True, initial=1e-6)
        scores = _widened(scores, moment)

        def describe(candidates: Ints) -> Features:
            shares = at(scores, candidates).clip(-2)
            return {"score": np.arcsinh(20 * shares), "share": shares}

        return Reading(describe, one_by_one(partial(self._explain, students)), ((0.1, scores),))

    def _explain(self, students: Students, place: Ints, resources: Ints) -> Reasons:
        known = resources < self.model.n_resources
        found = iter(self.model.reasons(students.take(place), resources[known]))
        return [next(found) if is_known else None for is_known in known]


@dataclass(frozen=True)
class Interest(Method):
    """The chance that `interest-gru` gives each untouched resource, before it re-ranks its own short list."""

    model: InterestGRU

    def read(self, moment: Moment) -> Reading:
        logits = self.model.first_logits(moment.histories, moment.students.profiles)
        logits[moment.weights("all", self.model.n_resources).nonzero()] = -1e9
        chances = _widened(softmax(logits), moment)

        def describe(candidates: Ints) -> Features:
            chance = at(chances, candidates) + 1e-6
            return {"score": np.log(chance), "share": chance / chance.max(axis=1, keepdims=True)}

        students = moment.students.within(self.model.n_resources)
        return Reading(describe, one_by_one(partial(self._explain, students)), ((2.0, chances),))


def _widened(scores: Floats, moment: Moment) -> Floats:
    added = moment.n_resources - scores.shape[1]
    return np.pad(scores, ((0, 0), (0, added))) if added else scores
