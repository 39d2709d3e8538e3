"""Similarity between users, for `rough-cf`, `robust-mf` and the screen for fake accounts."""

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.blocks import narrow
from recommender.engine.data import NONE, Floats, Ints, Ratings
from recommender.engine.sparse import with_values


def averages(keys: Ints, values: Floats, size: int, default: float = 0, default_count: float = 0) -> Floats:
    """The mean value for each key, as if each also had `default_count` values of `default`."""
    weight = max(default_count, 1e-12)
    return (np.bincount(keys, values, size) + weight * default) / (np.bincount(keys, minlength=size) + weight)


def deviations(ratings: Ratings, shape: tuple[int, int]) -> csr_array:
    """Users × resources: r_ui − r̄_u. A rating at the user's mean is a stored zero."""
    gaps = (ratings.value - averages(ratings.user, ratings.value, shape[0])[ratings.user]).round(6)
    return narrow(csr_array((gaps, (ratings.user, ratings.resource)), shape=shape))


def pattern(matrix: csr_array) -> csr_array:
    """1 for each stored entry, zeros included."""
    return with_values(matrix, np.ones(matrix.nnz))


def similarities(tastes: csr_array, by_column: csr_array, own_rows: Ints) -> Floats:
    """A block of students × all users: the cosine of unit rows, and 0 with oneself."""
    cosines = (narrow(tastes) @ by_column).toarray()
    known = own_rows != NONE
    cosines[known, own_rows[known]] = 0
    return cosines


def backers(weights: csr_array, opinions: csr_array, resources: Ints) -> list[tuple[int, ...]]:
    """For one student's row of weights on users: who speaks for each resource, the strongest first."""
    support = opinions[weights.indices][:, resources].toarray().T * weights.data
    return [
        tuple(weights.indices[np.argsort(-row, kind="stable")[: (row > 0).sum()]].tolist()) for row in support
    ]
