"""Sparse arrays as the models keep them: float32, with int32 indices.

Where two arrays' index types differ, SciPy copies the indices at every product, memory-mapped or not.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from recommender.engine.data import Floats, Ints


def matrix(values: ArrayLike, rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    """The sum of the values at each place, less zeros and columns out of range, such as NONE."""
    values = np.broadcast_to(np.asarray(values, np.float32), rows.shape)
    kept = (columns >= 0) & (columns < shape[1]) & (values != 0)
    return csr_array((values[kept], (rows[kept].astype(np.int32), columns[kept].astype(np.int32))), shape)


def row_numbers(array: csr_array) -> Ints:
    """The row of each stored value."""
    return np.repeat(np.arange(array.shape[0], dtype=np.int32), np.diff(array.indptr))


def with_values(array: csr_array, values: Floats) -> csr_array:
    return csr_array((values.astype(np.float32), array.indices, array.indptr), array.shape)


def dense(array: csr_array, width: int) -> Floats:
    """As an ordinary array, cut or padded with zeros to `width` columns."""
    if array.shape[1] > width:
        array = array[:, :width]
    return csr_array((array.data, array.indices, array.indptr), (array.shape[0], width)).toarray()


def row_norms(array: csr_array, order: int = 2) -> Floats:
    return np.bincount(row_numbers(array), np.abs(array.data) ** order, array.shape[0]) ** (1 / order)


def unit_rows(array: csr_array, order: int = 2) -> csr_array:
    return with_values(array, array.data / np.maximum(row_norms(array, order), 1e-30)[row_numbers(array)])


def strongest(array: csr_array, k: int) -> csr_array:
    """Only the k values of each row that are furthest from zero."""
    sizes, kept = np.abs(array.data), np.ones(array.nnz, bool)
    for row in np.flatnonzero(np.diff(array.indptr) > k):
        start, end = array.indptr[row : row + 2]
        kept[start + np.argpartition(sizes[start:end], -k)[:-k]] = False
    return matrix(array.data[kept], row_numbers(array)[kept], array.indices[kept], array.shape)


def stacked(parts: Iterable[csr_array], width: int) -> csr_array:
    return vstack([csr_array((0, width), dtype=np.float32), *parts], format="csr")
