"""The ranker: a weighted sum of a candidate's features, plus small networks where those do better."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recommender.engine.adam import Weights
from recommender.engine.data import Floats, Ints


@dataclass(frozen=True)
class Ranker:
    """x · w + the mean of each network's output on the standardised `columns` of x."""

    linear: Floats
    columns: Ints | None = None
    mean: Floats | float = 0.0
    deviation: Floats | float = 1.0
    networks: tuple[Weights, ...] = ()

    def score(self, features: Floats) -> Floats:
        rows = features.reshape(-1, features.shape[-1])
        scores = rows @ self.linear
        if self.networks:
            standard = (rows[:, self.columns] - self.mean) / self.deviation
            scores += sum(layers(network, standard)[-1] for network in self.networks) / len(self.networks)
        return scores.reshape(features.shape[:-1])

    def falls(self, rows: Floats, others: Floats, spans: list[slice]) -> Floats:
        """Rows × spans: what each row's score loses when that span of its features is taken from `others`.

        The networks' first layer is linear, so only the span's part of it is worked out again.
        """
        gaps = rows - others
        falls = np.column_stack([gaps[:, span] @ self.linear[span] for span in spans])
        if not self.networks:
            return falls
        first, first_bias, second, second_bias, output = self._side_by_side

        def outputs(sums: Floats) -> Floats:
            hidden = np.maximum(sums, 0, out=sums) @ second
            hidden += second_bias
            return (np.maximum(hidden, 0, out=hidden) @ output).mean(axis=0)[:, 0]

        sums = rows @ first + first_bias
        whole = outputs(sums.copy())
        for span, fall in zip(spans, falls.T, strict=True):
            moved = np.flatnonzero(gaps[:, span].any(axis=1))
            fall[moved] += whole[moved] - outputs(sums[:, moved] - gaps[moved, span] @ first[:, span])
        return falls

    @cached_property
    def _side_by_side(self) -> tuple[Floats, ...]:
        """The weights of all the networks along a first axis, for features that are not standardised."""
        stack = {name: np.stack([network[name] for network in self.networks]) for name in self.networks[0]}
        first = np.zeros((len(self.networks), len(self.linear), stack["first"].shape[2]), np.float32)
        first[:, self.columns] = stack["first"] / np.reshape(self.deviation, (-1, 1))
        first_bias = stack["first_bias"] - np.asarray(self.mean) @ first[:, self.columns]
        later = stack["second"], stack["second_bias"][:, None], stack["output"][..., None]
        return first, first_bias[:, None], *later


def layers(network: Weights, standard: Floats) -> tuple[Floats, Floats, Floats]:
    """Two layers of rectified units, and their weighted sum."""
    first = standard @ network["first"]
    first += network["first_bias"]
    np.maximum(first, 0, out=first)
    second = first @ network["second"]
    second += network["second_bias"]
    np.maximum(second, 0, out=second)
    return first, second, second @ network["output"]
