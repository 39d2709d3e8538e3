"""Similarity between users, for `rough-cf`, `robust-mf` and the screen for fake accounts."""

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.blocks import narrow
from recommender.engine.data import NONE, Floats, Ints, Ratings
from recommender.engine.sparse import dense_product, row_numbers, with_values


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
    cosines = dense_product(tastes, by_column)
    known = own_rows != NONE
    cosines[known, own_rows[known]] = 0
    return cosines


def backers(weights: csr_array, opinions: csr_array, places: Ints, resources: Ints) -> list[tuple[int, ...]]:
    """Who speaks for each pair of a row of weights on users and a resource, the strongest first."""
    wanted, columns = np.unique(resources, return_inverse=True)
    said = opinions[weights.indices][:, wanted].tocoo()
    support = said.data * weights.data[said.row]
    pairs = np.where(support > 0, row_numbers(weights)[said.row] * len(wanted) + said.col, NONE)
    order = np.lexsort((-support, pairs))
    users, asked = weights.indices[said.row[order]].tolist(), places * len(wanted) + columns
    starts, ends = np.searchsorted(pairs[order], [asked, asked + 1]).tolist()
    return [tuple(users[start:end]) for start, end in zip(starts, ends, strict=True)]
