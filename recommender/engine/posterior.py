"""One half-step of variational matrix factorisation: every row of one side, given the other side's rows.

A row is w = (bias, factors). Against a row (b, q) of the other side, a rating is y ≈ b + w·x with x = (1, q).
Symmetric matrices are kept as their upper triangles.
"""

from dataclasses import dataclass
from functools import cache
from math import isqrt

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.data import Floats, Ints, Table

RANK = 12
WIDTH = 1 + RANK


@dataclass(frozen=True)
class Rows(Table):
    mean: Floats
    covariance: Floats  # packed


@dataclass(frozen=True)
class Sums:
    """Over each row's ratings, weighted and in expectation: Σ x xᵀ, Σ (y − b) x and Σ (y − b)²."""

    outer: Floats
    cross: Floats
    square: Floats

    def solve(
        self, noise: Floats, expected: Floats, prior: Floats, pull: tuple[Floats, Floats] | None = None
    ) -> Rows:
        """Minimise τ Σ (y − b − w·x)² + (w − m)ᵀ Λ (w − m) + λ ‖w − t‖².

        τ is `noise`, m `expected`, Λ `prior`, and (λ, t) `pull`. The covariance is the Hessian's inverse.
        """
        noise = noise.astype(np.float32)[:, None]
        hessian = self.outer * noise[:, :, None] + prior
        slope = self.cross * noise + expected @ prior
        if pull:
            strength, target = pull
            hessian[:, range(WIDTH), range(WIDTH)] += strength[:, None]
            slope += strength[:, None] * target
        covariance = _inverses(hessian)
        return Rows(np.einsum("nij,nj->ni", covariance, slope), pack(covariance))

    def squared_errors(self, rows: Rows) -> Floats:
        """The expectation of Σ (y − b − w·x)²."""
        second = unpack(rows.covariance) + rows.mean[:, :, None] * rows.mean[:, None]
        fitted = np.einsum("nij,nij->n", self.outer, second)
        return np.maximum(self.square - 2 * np.vecdot(self.cross, rows.mean) + fitted, 0)


class Evidence:
    """Ratings, each between a row of this side and a column of the other."""

    def __init__(self, rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> None:
        self.rows, self.columns, self.values, self.shape = rows, columns, values, shape
        self.counts = np.bincount(rows, minlength=shape[0])
        self.order = np.argsort(rows, kind="stable")
        self.layout = columns[self.order], np.concatenate([[0], np.cumsum(self.counts)])

    def transposed(self) -> Evidence:
        return Evidence(self.columns, self.rows, self.values, (self.shape[1], self.shape[0]))

    def sums(self, other: tuple[Floats, Floats], weights: Floats) -> Sums:
        """`other` holds the other side's `moments`."""
        first = self._matrix(weights * self.values) @ other[0]
        second = unpack(self._matrix(weights) @ other[1])
        squares = np.bincount(self.rows, weights * self.values**2, self.shape[0])
        cross = first[:, :-1] - second[:, -1, :-1]
        return Sums(second[:, :-1, :-1], cross, squares - 2 * first[:, -1] + second[:, -1, -1])

    def residuals(self, own: Floats, other: Floats) -> Floats:
        own, other = own.take(self.rows, axis=0), other.take(self.columns, axis=0)
        return self.values - own[:, 0] - other[:, 0] - np.einsum("ni,ni->n", own[:, 1:], other[:, 1:])

    def _matrix(self, entries: Floats) -> csr_array:
        return csr_array((entries[self.order], *self.layout), shape=self.shape)


def moments(rows: Rows) -> tuple[Floats, Floats]:
    """E[z] and the packed E[z zᵀ], for z = (1, factors, bias)."""
    moved = np.roll(np.arange(WIDTH), -1)
    first = np.hstack([np.ones((len(rows.mean), 1), np.float32), rows.mean[:, moved]])
    left, right = _triangle(WIDTH + 1)
    second = first[:, left] * first[:, right]
    second[:, WIDTH + 1 :] += rows.covariance[:, _square(WIDTH)[np.ix_(moved, moved)][_triangle(WIDTH)]]
    return first, second


def pack(matrices: Floats) -> Floats:
    left, right = _triangle(matrices.shape[1])
    return matrices[:, left, right]


def unpack(triangles: Floats) -> Floats:
    return triangles[:, _square(isqrt(2 * triangles.shape[1]))]


@cache
def _triangle(size: int) -> tuple[Ints, ...]:
    return np.triu_indices(size)


@cache
def _square(size: int) -> Ints:
    """Where each entry of a symmetric matrix stands in its packed form."""
    left, right = _triangle(size)
    places = np.empty((size, size), int)
    places[left, right] = places[right, left] = np.arange(len(left))
    return places


def _inverses(matrices: Floats) -> Floats:
    """Of many small positive definite matrices, by the sweep operator across all of them at once.

    `np.linalg.inv` takes them one at a time, which is several times slower.
    """
    inverses = np.empty_like(matrices)
    for start in range(0, len(matrices), 512):
        block = matrices[start : start + 512].transpose(1, 2, 0).copy()
        for k in range(len(block)):
            pivot = 1 / block[k, k]
            row = block[k] * pivot
            block -= block[k, :, None] * row
            block[k] = block[:, k] = row
            block[k, k] = -pivot
        inverses[start : start + 512] = -block.transpose(2, 0, 1)
    return inverses
