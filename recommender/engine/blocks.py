"""Working in blocks and keeping the top K, so that no array is as large as users × resources."""

from collections.abc import Callable, Iterator
from math import isqrt

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.data import NONE, Bools, Floats, Ints
from recommender.engine.sparse import entries, from_rows, stacked

BLOCK_CELLS = 4_000_000
WIDE = 64  # columns for each one kept, from which it pays to rule most of them out first


def blocks(n_rows: int, n_columns: int) -> Iterator[Ints]:
    """The row numbers, in runs short enough for a dense rows × columns array to stay small."""
    step = max(1, BLOCK_CELLS // max(n_columns, 1))
    return (np.arange(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


def top_k(scores: Floats, k: int) -> Ints:
    """Each row's k best columns, best first. NONE pads a row with fewer than k scores above −∞."""
    best, rows = np.full((len(scores), k), NONE), np.arange(len(scores))[:, None]
    if not (width := min(k, scores.shape[1])):
        return best
    if scores.shape[1] > WIDE * k:
        contenders = _contenders(scores, k)
        columns = contenders[rows, _largest(scores[rows, contenders], k)]
    else:
        columns = _largest(scores, width)
    columns = np.sort(columns, axis=1)
    columns = columns[rows, np.argsort(-scores[rows, columns], axis=1, kind="stable")]
    best[:, :width] = np.where(scores[rows, columns] > -np.inf, columns, NONE)
    return best


def best_allowed(scores: Floats, allowed: Bools, k: int) -> Ints:
    """`top_k` among what is allowed."""
    ceiling = allowed.astype(np.float32)
    ceiling -= 0.5
    ceiling *= np.inf  # Arithmetic is several times quicker than `np.where`.
    return top_k(np.fmin(scores, ceiling, out=ceiling if scores.dtype == ceiling.dtype else None), k)


def _largest(scores: Floats, k: int) -> Ints:
    return np.argpartition(-scores, k - 1, axis=1)[:, :k]


def _contenders(scores: Floats, k: int) -> Ints:
    """Columns are dealt into groups. The k best lie in the k groups with the best maxima, or are left over."""
    n_rows, n_columns = scores.shape
    depth = isqrt(n_columns // k)
    n_groups = n_columns // depth
    maxima = scores[:, : depth * n_groups].reshape(n_rows, depth, n_groups).max(axis=1)
    members = _largest(maxima, k)[:, None] + n_groups * np.arange(depth)[:, None]
    left_over = np.tile(np.arange(depth * n_groups, n_columns), (n_rows, 1))
    return np.hstack([members.reshape(n_rows, depth * k), left_over])


def keep_top(scores_of: Callable[[Ints], Floats], shape: tuple[int, int], k: int, above: float) -> csr_array:
    """Each row's k best entries above a threshold, of a matrix that is worked out a block at a time."""
    kept = []
    for block in blocks(*shape):
        scores = scores_of(block)
        best = top_k(scores, k)
        values = np.take_along_axis(scores, best, axis=1)
        high = (values > above) & (best != NONE)
        kept.append(from_rows(values[high], high.nonzero()[0], best[high], scores.shape).sorted_indices())
    return stacked(kept, shape[1])


def entries_of_product(left: csr_array, right: csr_array, rows: Ints, columns: Ints) -> Floats:
    """(left @ right)[rows, columns], with 0 where the column is NONE."""
    found = np.zeros(len(rows))
    order = np.argsort(rows, kind="stable")
    order = order[columns[order] != NONE]
    ordered = rows[order]
    for block in blocks(left.shape[0], right.shape[1]):
        pairs = order[slice(*np.searchsorted(ordered, [block[0], block[-1] + 1]))]
        found[pairs] = entries(left[block] @ right, rows[pairs] - block[0], columns[pairs])
    return found


def narrow(matrix: csr_array) -> csr_array:
    """In 32 bits. A product of mixed widths would first convert the whole of a stored matrix."""
    parts = matrix.data.astype(np.float32), matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return csr_array(parts, shape=matrix.shape)
