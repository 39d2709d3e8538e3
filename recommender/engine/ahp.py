"""The analytic hierarchy process: from pairwise comparisons of behaviours to their weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.data import Action, Events
from recommender.engine.model import EngineError

PAIRS = tuple(combinations(Action, 2))
# For each of PAIRS, how many times the second behaviour outweighs the first.
DEFAULT_COMPARISONS = (2.0, 4.0, 5.0, 3.0, 4.0, 2.0)
STRONGEST = 9
RANDOM_INDEX = 0.90  # the mean consistency index of random comparisons of four things
CONSISTENT_BELOW = 0.1


@dataclass(frozen=True)
class Weighing:
    weights: tuple[float, ...]  # one for each Action, summing to 1
    consistency_ratio: float
    worst_pair: tuple[Action, Action]  # the comparison that the others contradict most
    implied: float  # what the others make of that comparison

    @property
    def consistent(self) -> bool:
        return self.consistency_ratio < CONSISTENT_BELOW


def weigh(comparisons: Sequence[float] = DEFAULT_COMPARISONS) -> Weighing:
    """Weights: the principal eigenvector of the comparison matrix. CR = (λ_max − n) / (n − 1) / RI."""
    if len(comparisons) != len(PAIRS) or not all(1 / STRONGEST <= c <= STRONGEST for c in comparisons):
        raise EngineError(f"Give {len(PAIRS)} comparisons, each from 1/{STRONGEST} to {STRONGEST}.")
    size = len(Action)
    first, second = np.array(PAIRS).T
    matrix = np.ones((size, size))
    matrix[second, first] = comparisons
    matrix[first, second] = 1 / matrix[second, first]
    values, vectors = np.linalg.eig(matrix)
    principal = vectors[:, values.real.argmax()].real
    ratio = max(values.real.max() - size, 0) / (size - 1) / RANDOM_INDEX
    # The geometric mean, over each other behaviour k, of a_second,k · a_k,first.
    direct, totals = np.log(comparisons), np.log(matrix).sum(axis=1)
    implied = (totals[second] - totals[first] - 2 * direct) / (size - 2)
    worst = np.abs(direct - implied).argmax()
    weights = tuple((principal / principal.sum()).tolist())
    return Weighing(weights, float(ratio), PAIRS[worst], float(np.exp(implied[worst])))


DEFAULT_WEIGHTS = weigh().weights


def behaviour_scores(events: Events, shape: tuple[int, int], weights: tuple[float, ...] | None) -> csr_array:
    """Users × resources: R_ui = Σ weight · count. Without `weights`, those of the default comparisons."""
    values = np.array(weights or DEFAULT_WEIGHTS, np.float32)[events.action]
    return csr_array((values, (events.user.astype(np.int32), events.resource.astype(np.int32))), shape=shape)
