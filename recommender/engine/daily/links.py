"""Signals that lead from the resources in a history to others."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.daily.moment import Features, Moment, Reading, Reasons, Signal, at, strength
from recommender.engine.data import NONE, Ints
from recommender.engine.histories import run_starts
from recommender.engine.model import Cause, Reason
from recommender.engine.sparse import product, row_numbers

UNIT = 0.003  # a link this weak is hardly one


@dataclass(frozen=True)
class Links(Signal):
    """A weighted history times a table."""

    cause: str
    table: csr_array
    views: dict[str, float]  # each way of weighing the history, and its say in the short list

    def read(self, moment: Moment) -> Reading:
        scores = {view: product(moment.weights(view, self.table.shape[0]), self.table) for view in self.views}

        def describe(candidates: Ints) -> Features:
            parts = (strength(view, at(values, candidates), UNIT) for view, values in scores.items())
            return {name: values for part in parts for name, values in part.items()}

        def explain(places: Ints, resources: Ints) -> Reasons:
            """The resource in the history that adds most to the first view's score."""
            view = next(iter(self.views))
            history = moment.weights(view, self.table.shape[0])[places]
            linked = at(scores[view], resources, places) > 0
            pair = row_numbers(history)
            rows = np.flatnonzero(linked[pair])
            sources = np.full(len(places), NONE)
            if len(rows):
                shares = history.data[rows] * self.table[history.indices[rows], resources[pair[rows]]]
                rows = rows[np.lexsort((-shares, pair[rows]))]
                sources[linked] = history.indices[rows[run_starts(pair[rows])]]
            cause = Cause(self.cause)
            return [None if source == NONE else Reason(cause, source) for source in sources.tolist()]

        return Reading(
            describe, explain, tuple((say, scores[view]) for view, say in self.views.items() if say)
        )
