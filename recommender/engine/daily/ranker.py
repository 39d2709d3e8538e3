"""The ranker: a weighted sum of a candidate's features, plus small networks where those do better."""

from dataclasses import dataclass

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


def layers(network: Weights, standard: Floats) -> tuple[Floats, Floats, Floats]:
    """Two layers of rectified units, and their weighted sum."""
    first = standard @ network["first"]
    first += network["first_bias"]
    np.maximum(first, 0, out=first)
    second = first @ network["second"]
    second += network["second_bias"]
    np.maximum(second, 0, out=second)
    return first, second, second @ network["output"]
