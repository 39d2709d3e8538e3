"""Rough k-means under the cosine, on sparse rows: students' tastes, or the words of search results."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.data import Bools, Floats, Ints
from recommender.engine.sparse import from_rows, matrix, row_numbers, unit_rows

MARGIN = 0.03
LOWER_WEIGHT = 0.75
MOST_ROUNDS = 20


@dataclass(frozen=True)
class RoughClusters:
    columns: Ints  # those that any point uses
    centres: Floats  # those columns × clusters, each of length 1
    upper: Bools  # points × clusters: may belong. A row of zeros is in no cluster
    margin: float

    @property
    def lower(self) -> Bools:
        """Points × clusters: surely belongs."""
        return _lower(self.upper)

    def place(self, points: csr_array) -> tuple[Floats, Bools]:
        """New points' cosine with each centre, and the upper approximations that they join."""
        points = _directions(points)
        used = points.indices.astype(self.columns.dtype)
        places, beyond = np.searchsorted(self.columns, [used, used + 1])
        known, shape = beyond > places, (points.shape[0], len(self.columns))
        points = from_rows(points.data[known], row_numbers(points)[known], places[known], shape)
        cosines = points @ self.centres
        return cosines, _upper(cosines, points, self.margin)


def rough_kmeans(points: csr_array, k: int, *, margin: float = MARGIN, seed: int = 0) -> RoughClusters:
    """At most k clusters.

    A point joins the upper approximation of every centre whose cosine is within `margin` of its best, and the
    lower one if there is just one such. A centre is w · mean(lower) + (1 − w) · mean(upper − lower).
    """
    points = _directions(points)
    columns, compact = np.unique(points.indices, return_inverse=True)
    points = csr_array((points.data, compact, points.indptr), shape=(points.shape[0], len(columns)))
    centres = _seeds(points, k, np.random.default_rng(seed))
    upper = _upper(points @ centres, points, margin)
    for _ in range(MOST_ROUNDS):
        before = upper[:, upper.any(axis=0)]
        centres = _centres(points, before)
        upper = _upper(points @ centres, points, margin)
        if np.array_equal(upper, before):
            break
    used = upper.any(axis=0)
    return RoughClusters(columns, np.ascontiguousarray(centres[:, used]), upper[:, used], margin)


def _directions(points: csr_array) -> csr_array:
    """At length 1, and without stored zeros, which would make an empty row look as if it had content."""
    return unit_rows(matrix(points.data, row_numbers(points), points.indices, points.shape))


def _seeds(points: csr_array, k: int, random: np.random.Generator) -> Floats:
    """k-means++: draw each seed in proportion to its squared distance, 2 − 2·cos, from the nearest so far."""
    distance = np.where(np.diff(points.indptr) > 0, 4.0, 0.0)
    seeds = np.zeros((k, points.shape[1]), np.float32)
    for number, seed in enumerate(seeds):
        if not distance.any():
            return seeds[:number].T
        chosen = random.choice(len(distance), p=distance / distance.sum())
        entries = slice(*points.indptr[chosen : chosen + 2])
        seed[points.indices[entries]] = points.data[entries]
        distance = np.minimum(distance, np.maximum(2 - 2 * (points @ seed), 0).round(4))
    return seeds.T


def _upper(cosines: Floats, points: csr_array, margin: float) -> Bools:
    best = cosines.max(axis=1, keepdims=True, initial=-1)
    return (cosines >= best - margin) & (np.diff(points.indptr) > 0)[:, None]


def _lower(upper: Bools) -> Bools:
    return upper & (upper.sum(axis=1, keepdims=True) == 1)


def _centres(points: csr_array, upper: Bools) -> Floats:
    lower = _lower(upper)
    shares = np.zeros(upper.shape, np.float32)
    for part, weight in ((lower, LOWER_WEIGHT), (upper & ~lower, 1 - LOWER_WEIGHT)):
        shares += part * (weight / np.maximum(part.sum(axis=0), 1)).astype(np.float32)
    # Scaling to length 1 also makes a part stand alone where the other is empty.
    centres = points.T @ shares
    return centres / np.maximum(np.linalg.norm(centres, axis=0), 1e-12)
