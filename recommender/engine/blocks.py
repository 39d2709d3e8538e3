"""Working in blocks and keeping the top K, so that no array is as large as users × resources."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.data import NONE, Floats, Ints
from recommender.engine.sparse import stacked

BLOCK_CELLS = 4_000_000


def blocks(n_rows: int, n_columns: int) -> Iterator[Ints]:
    """The row numbers, in runs short enough for a dense rows × columns array to stay small."""
    step = max(1, BLOCK_CELLS // max(n_columns, 1))
    return (np.arange(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


def top_k(scores: Floats, k: int) -> Ints:
    """Each row's k best columns, best first. NONE pads a row with fewer than k scores above −∞."""
    best = np.full((len(scores), k), NONE)
    if width := min(k, scores.shape[1]):
        losses = -scores
        columns = np.sort(np.argpartition(losses, width - 1, axis=1)[:, :width], axis=1)
        order = np.argsort(np.take_along_axis(losses, columns, axis=1), axis=1, kind="stable")
        columns = np.take_along_axis(columns, order, axis=1)
        best[:, :width] = np.where(np.take_along_axis(scores, columns, axis=1) > -np.inf, columns, NONE)
    return best


def keep_top(scores_of: Callable[[Ints], Floats], shape: tuple[int, int], k: int, above: float) -> csr_array:
    """Each row's k best entries above a threshold, of a matrix that is worked out a block at a time."""
    kept = []
    for block in blocks(*shape):
        scores = scores_of(block)
        best = top_k(scores, k)
        values = np.take_along_axis(scores, best, axis=1)
        high = (values > above) & (best != NONE)
        kept.append(csr_array((values[high], (high.nonzero()[0], best[high])), shape=scores.shape))
    return narrow(stacked(kept, shape[1]))


def entries_of_product(left: csr_array, right: csr_array, rows: Ints, columns: Ints) -> Floats:
    """(left @ right)[rows, columns], with 0 where the column is NONE."""
    entries = np.zeros(len(rows))
    order = np.argsort(rows, kind="stable")
    order = order[columns[order] != NONE]
    ordered = rows[order]
    for block in blocks(left.shape[0], right.shape[1]):
        pairs = order[slice(*np.searchsorted(ordered, [block[0], block[-1] + 1]))]
        entries[pairs] = (left[block] @ right).toarray()[rows[pairs] - block[0], columns[pairs]]
    return entries


def narrow(matrix: csr_array) -> csr_array:
    """In 32 bits. A product of mixed widths would first convert the whole of a stored matrix."""
    parts = matrix.data.astype(np.float32), matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return csr_array(parts, shape=matrix.shape)
