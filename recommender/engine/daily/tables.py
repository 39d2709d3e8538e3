"""Sparse tables from each resource to those that it speaks for most."""

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array

from recommender.engine.blocks import blocks
from recommender.engine.daily.moment import MEMORY
from recommender.engine.data import Catalogue, Floats, Ints, spans
from recommender.engine.histories import Histories
from recommender.engine.sparse import matrix, row_numbers, stacked, strongest, unit_rows, with_values

KEPT = 200
MOST_LINKS = 4_000_000
HEAD = 4000  # the most used resources, which the regressions cover: their cost grows with the cube
LONGEST = 300  # of a history, only so many recent resources are paired: pairs grow with the square


def co_use(histories: Histories, n_resources: int) -> csr_array:
    """EASE: B minimises ‖X − XB‖² + λ‖B‖² with a zero diagonal, so B = −P / diag P, P = (XᵀX + λI)⁻¹."""
    head = _head(histories, n_resources)
    used = histories.matrix(histories.back < LONGEST, n_resources)[:, head]
    inverse = _inverse(used, 10 * np.sqrt(used.nnz / max(len(head), 1)))
    inverse /= -inverse.diagonal().copy()
    return _table(inverse, head, n_resources)


def sequence(histories: Histories, n_resources: int) -> csr_array:
    """Ridge regression of each resource opened on those before it, the j-th last weighing 0.7^j."""
    head = _head(histories, n_resources)
    rows = np.flatnonzero(histories.place > 0)
    counts = np.minimum(histories.place[rows], 6)
    example, back = np.repeat(np.arange(len(rows)), counts), spans(np.zeros_like(counts), counts)
    shape, scale = (len(rows), n_resources), np.sqrt(histories.emphasis[rows])
    before = matrix(
        scale[example] * MEMORY**back, example, histories.resource[rows[example] - 1 - back], shape
    )[:, head]
    opened = matrix(scale, np.arange(len(rows)), histories.resource[rows], shape)[:, head]
    inverse = _inverse(before, 3 * np.sqrt(scale @ scale / max(len(head), 1)))
    return _table(inverse @ (before.T @ opened).toarray(), head, n_resources)


def walk(histories: Histories, n_resources: int) -> csr_array:
    """RP3β: the chance of a step from a resource to one of its users and on to another, over popularity^β."""
    used = histories.matrix(histories.back < LONGEST, n_resources)
    to_user, onward = unit_rows(used.T.tocsr(), 1), unit_rows(used, 1)
    onward = with_values(onward, onward.data / used.sum(axis=0)[onward.indices] ** 0.3)
    parts = []
    for block in blocks(n_resources, min(n_resources, HEAD)):
        reached = to_user[block] @ onward
        reached.data[block[row_numbers(reached)] == reached.indices] = 0
        parts.append(strongest(reached, _width(n_resources)))
    return _shares(stacked(parts, n_resources), used.sum(axis=0))


def steps(histories: Histories, n_resources: int, reach: int, *, forwards: bool) -> csr_array:
    """What was opened within `reach` steps after (or before) each resource, nearer counting more."""
    counts = csr_array((n_resources, n_resources), dtype=np.float32)
    for step in range(1, reach + 1):
        later = np.flatnonzero(histories.place >= step)
        counts += matrix(
            histories.emphasis[later] / step**0.5,
            histories.resource[later - step],
            histories.resource[later],
            counts.shape,
        )
    counts = counts if forwards else counts.T.tocsr()
    return _shares(
        strongest(counts, _width(n_resources)), np.bincount(histories.resource, minlength=n_resources)
    )


def onward(histories: Histories, n_resources: int) -> csr_array:
    """Where a chain of likely next steps leads, since a visit rarely stops at one resource."""
    width = _width(n_resources)
    step = strongest(steps(histories, n_resources, 2, forwards=True), width // 10)
    twice = strongest(step @ step, width // 5)
    return strongest(twice + twice @ step, width // 2)


def returns(histories: Histories, n_resources: int) -> csr_array:
    """What students who opened a resource went on to open at their next visit."""
    visit = np.cumsum(histories.begins_visit) - 1
    shape = int(histories.begins_visit.sum()), n_resources
    opened = strongest(matrix(1, visit, histories.resource, shape), 30)
    later = np.flatnonzero(histories.place[histories.begins_visit] > 0)
    counts = unit_rows(opened[later - 1]).T.tocsr() @ unit_rows(opened[later])
    return _shares(strongest(counts, _width(n_resources)), opened[later - 1].sum(axis=0))


def series(catalogue: Catalogue) -> csr_array:
    """The next few uploads of the same owner, since lecture 4 is usually uploaded right after lecture 3."""
    order = np.lexsort((np.nan_to_num(catalogue.published), catalogue.owner))
    table = csr_array((len(order), len(order)), dtype=np.float32)
    for step in range(1, 16):
        earlier, later = order[:-step], order[step:]
        weights = (catalogue.owner[earlier] == catalogue.owner[later]) / step**1.5
        table += matrix(weights, earlier, later, table.shape)
    return table


def _width(n_resources: int) -> int:
    """How many links each resource keeps."""
    return int(np.clip(MOST_LINKS // max(n_resources, 1), 40, KEPT))


def _shares(counts: csr_array, people: Ints) -> csr_array:
    """Each row as shares of 1, less the more so the fewer people it rests on."""
    shares = unit_rows(counts, 1)
    return with_values(shares, shares.data * (people / (people + 3))[row_numbers(shares)])


def _head(histories: Histories, n_resources: int) -> Ints:
    people = np.bincount(histories.resource, minlength=n_resources)
    return np.sort(np.argsort(-people, kind="stable")[: min(HEAD, np.count_nonzero(people))])


def _inverse(rows: csr_array, penalty: float) -> Floats:
    gram = (rows.T @ rows).toarray()
    gram[np.diag_indices_from(gram)] += penalty + 1
    return inv(gram, overwrite_a=True, assume_a="pos")


def _table(weights: Floats, head: Ints, n_resources: int) -> csr_array:
    np.fill_diagonal(weights, 0)
    sizes = np.abs(weights)
    floor = np.partition(sizes, -KEPT)[:, -KEPT, None] if len(head) > KEPT else 0
    rows, columns = np.nonzero((sizes >= floor) & (sizes > 1e-6))
    return matrix(weights[rows, columns], head[rows], head[columns], (n_resources, n_resources))
