"""Working in blocks and keeping the top K, so that no array is as large as users × resources."""

from collections.abc import Iterator

import numpy as np

from recommender.engine.data import NONE, Floats, Ints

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
