"""Signals that lead from the resources in a history to others."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.daily.moment import Features, Moment, Reading, Signal, at, strength
from recommender.engine.data import Ints
from recommender.engine.model import Cause, Reason
from recommender.engine.sparse import dense

UNIT = 0.003  # a link this weak is hardly one


@dataclass(frozen=True)
class Links(Signal):
    """A weighted history times a table."""

    cause: str
    table: csr_array
    views: dict[str, float]  # each way of weighing the history, and its say in the short list

    def read(self, moment: Moment) -> Reading:
        scores = {
            view: dense(moment.weights(view, self.table.shape[0]) @ self.table, moment.n_resources)
            for view in self.views
        }

        def describe(candidates: Ints) -> Features:
            parts = (strength(view, at(values, candidates), UNIT) for view, values in scores.items())
            return {name: values for part in parts for name, values in part.items()}

        return Reading(describe, tuple((say, scores[view]) for view, say in self.views.items() if say))

    def reasons(self, moment: Moment, resources: Ints) -> list[Reason | None]:
        history = moment.weights(next(iter(self.views)), self.table.shape[0])
        if not history.nnz:
            return [None] * len(resources)
        shares = history.data[:, None] * lookup(self.table, history.indices, resources)
        return [
            Reason(Cause(self.cause), int(history.indices[share.argmax()])) if share.sum() > 0 else None
            for share in shares.T
        ]


def lookup(table: csr_array, rows: Ints, columns: Ints) -> np.ndarray:
    """Rows × columns, with 0 for a column beyond the table."""
    known = columns < table.shape[1]
    values = np.zeros((len(rows), len(columns)))
    values[:, known] = table[rows][:, columns[known]].toarray()
    return values
