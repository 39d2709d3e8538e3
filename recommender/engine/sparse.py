"""Sparse arrays as the models keep them: float32, with int32 indices.

Where two arrays' index types differ, SciPy copies the indices at every product, memory-mapped or not.
"""

from collections.abc import Iterable
from copy import copy

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from recommender.engine.data import Floats, Ints, spans

FEW_TERMS = 10_000  # NumPy gathers so many in the time that SciPy takes to check its arguments


def matrix(values: ArrayLike, rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    """The sum of the values at each place, less zeros and columns out of range, such as NONE."""
    values = np.broadcast_to(np.asarray(values, np.float32), rows.shape)
    kept = (columns >= 0) & (columns < shape[1]) & (values != 0)
    if not kept.any():
        return from_rows(values[kept], rows[kept].astype(np.int32), columns[kept], shape)
    return csr_array((values[kept], (rows[kept].astype(np.int32), columns[kept].astype(np.int32))), shape)


def from_rows(values: Floats, rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    """Several times quicker than `matrix`, for values that come row by row and each have a place of their own."""
    starts = np.searchsorted(rows, np.arange(shape[0] + 1, dtype=rows.dtype)).astype(np.int32)
    return csr_array(
        (values.astype(np.float32, copy=False), columns.astype(np.int32, copy=False), starts), shape
    )


def marks(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    """1 at each place, however often it is given. One with NONE in it is left out."""
    places = np.sort((rows.astype(np.int64) << 32 | columns)[(rows >= 0) & (columns >= 0)])
    places = places[np.diff(places, prepend=-1) > 0]
    return from_rows(np.ones(len(places), np.float32), places >> 32, places & 0xFFFFFFFF, shape)


def row_numbers(array: csr_array) -> Ints:
    """The row of each stored value."""
    return np.arange(array.shape[0], dtype=np.int32).repeat(row_sizes(array))


def row_sizes(array: csr_array) -> Ints:
    return array.indptr[1:] - array.indptr[:-1]


def with_values(array: csr_array, values: Floats) -> csr_array:
    # The constructor's checks take longer than most of what is done with one student's row.
    twin = copy(array)
    twin.data = values.astype(np.float32)
    return twin


def dense(array: csr_array, width: int) -> Floats:
    """As an ordinary array, cut or padded with zeros to `width` columns."""
    if array.shape[1] >= width:
        return (array if array.shape[1] == width else array[:, :width]).toarray()
    return csr_array((array.data, array.indices, array.indptr), (array.shape[0], width)).toarray()


def product(left: csr_array, right: csr_array) -> csr_array:
    """left @ right. Where there is nothing to add up, it spares SciPy's work arrays, which are as wide as `right`."""
    return left @ right if row_sizes(left).max(initial=0) > 1 else _terms(left, right)


def dense_product(left: csr_array, right: csr_array) -> Floats:
    """(left @ right).toarray(), without first merging the terms of each sum, which is most of its cost."""
    return _terms(left, right).toarray()


def _terms(left: csr_array, right: csr_array) -> csr_array:
    """The product, with each term of a sum still stored apart."""
    starts = right.indptr[left.indices]
    sizes, shape = right.indptr[left.indices + 1] - starts, (left.shape[0], right.shape[1])
    if sizes.sum() < FEW_TERMS:
        places = spans(starts, sizes)
        values, columns = right.data[places], right.indices[places]
    else:
        rows = right[left.indices]
        values, columns = rows.data, rows.indices
    values *= left.data.repeat(sizes)
    ends = np.concatenate([[0], sizes.cumsum()]).astype(columns.dtype)
    return csr_array((values, columns, ends[left.indptr]), shape)


def add_to(totals: Floats, array: csr_array) -> None:
    """totals += array, for one without repeated places."""
    totals[row_numbers(array), array.indices] += array.data


def entries(array: csr_array, rows: Ints, columns: Ints) -> Floats:
    """array[rows, columns] for one without repeated places, in one pass: SciPy searches a row for each entry."""
    width = max(array.shape[1], columns.max(initial=0) + 1)
    needed = array.indices if len(array.indices) < columns.size else columns.ravel()
    if width <= len(needed):
        return dense(array, width)[rows, columns]
    # Each column that is needed gets a slot in a narrow array. Slot 0 stays empty.
    slot = np.zeros(width, np.min_scalar_type(len(needed)))
    slot[needed] = np.arange(1, len(needed) + 1)
    slots = slot.take(array.indices)
    (found,) = (slots > 0).nonzero()
    narrow = np.zeros((array.shape[0], len(needed) + 1), array.dtype)
    narrow[array.indptr[1:].searchsorted(found, side="right"), slots[found]] = array.data[found]
    return narrow[rows, slot.take(columns)]


def totals_by_code(weights: csr_array, codes: Ints, n_codes: int) -> Floats:
    """Rows × codes: the weight on the columns that have each. One more column, of zeros, is NONE's."""
    totals = np.zeros((weights.shape[0], n_codes + 1), np.float32)
    np.add.at(totals, (row_numbers(weights), codes[weights.indices]), weights.data)
    totals[:, -1] = 0
    return totals


def row_maxima(array: csr_array, values: Floats) -> Floats:
    """Of each row's `values`, which stand in for the stored ones. None is below 0."""
    maxima = np.maximum.reduceat(np.concatenate([values, np.zeros(1, values.dtype)]), array.indptr[:-1])
    return np.maximum(maxima, 0) * (row_sizes(array) > 0)


def row_norms(array: csr_array, order: int = 2) -> Floats:
    return np.bincount(row_numbers(array), np.abs(array.data) ** order, array.shape[0]) ** (1 / order)


def unit_rows(array: csr_array, order: int = 2) -> csr_array:
    return with_values(
        array, array.data / np.maximum(row_norms(array, order), 1e-30).repeat(row_sizes(array))
    )


def strongest(array: csr_array, k: int) -> csr_array:
    """Only the k values of each row that are furthest from zero."""
    sizes, kept = np.abs(array.data), array.data != 0
    for row in np.flatnonzero(row_sizes(array) > k):
        start, end = array.indptr[row : row + 2]
        kept[start + np.argpartition(sizes[start:end], -k)[:-k]] = False
    places = np.flatnonzero(kept)
    starts = np.searchsorted(places, array.indptr).astype(np.int32)
    best = csr_array(
        (array.data[places].astype(np.float32), array.indices[places].astype(np.int32), starts), array.shape
    )
    best.sort_indices()
    return best


def stacked(parts: Iterable[csr_array], width: int) -> csr_array:
    first, *others = list(parts) or [csr_array((0, width), dtype=np.float32)]
    return vstack([first, *others], format="csr") if others else first
