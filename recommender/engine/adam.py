"""Adam, the gradient step of the sequence model and of the daily list's ranker."""

from contextlib import AbstractContextManager

import numpy as np
from threadpoolctl import threadpool_limits

from recommender.engine.data import Floats, Ints

Weights = dict[str, Floats]


def one_thread() -> AbstractContextManager:
    """For many small matrix products: BLAS's threads gain nothing, and on a busy host wait on each other."""
    return threadpool_limits(1, "blas")


class Adam:
    """w ← w − rate · m̂ / √v̂, with m and v the running means of the gradient and of its square."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.mean = {name: np.zeros_like(array) for name, array in weights.items()}
        self.square = {name: np.zeros_like(array) for name, array in weights.items()}
        self.steps = dict.fromkeys(weights, 0)

    def step(self, name: str, gradient: Floats, rate: float, rows: Ints | slice = slice(None)) -> None:
        """Only `rows` move, so that a step costs the same however large an embedding table is."""
        self.steps[name] += 1
        steps = self.steps[name]
        mean, square = self.mean[name][rows], self.square[name][rows]
        mean *= 0.9
        mean += 0.1 * gradient
        square *= 0.99
        square += 0.01 * gradient**2
        self.mean[name][rows], self.square[name][rows] = mean, square
        rate *= (1 - 0.99**steps) ** 0.5 / (1 - 0.9**steps)
        self.weights[name][rows] -= rate * mean / (np.sqrt(square) + 1e-8)
