"""Completing the trust matrix N ≈ L Rᵀ: L is how a user trusts, and R how they are trusted."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.blocks import keep_top
from recommender.engine.data import NONE, Dataset, Floats, Ints, Students, Trust
from recommender.engine.sparse import from_rows, matrix, row_maxima, row_numbers

RANK = 16
SWEEPS = 10
RIDGE = 0.5
UNLINKED_WEIGHT = 0.05
CIRCLE = 20
TEMPERATURE = 0.25
LEAST_TRUST = 0.05


@dataclass(frozen=True)
class TrustNetwork:
    """Minimises Σ_links (N_lr − L_l·R_r)² + w Σ_others (L_l·R_r)² + λ(‖L‖² + ‖R‖²).

    Lists of trust hold no distrust, so without the weak zeros of weight w everyone would trust everyone.
    """

    trusting: Floats  # L
    trusted: Floats  # R

    @classmethod
    def fit(cls, data: Dataset, seed: int) -> Self:
        given = links(data.trust, (data.n_users, data.n_users))
        received = given.T.tocsr()
        trusted: Floats = np.random.default_rng(seed).normal(0, 0.3, (data.n_users, RANK)).astype(np.float32)
        for _ in range(SWEEPS):
            trusted = _solve(received, _solve(given, trusted))
        return cls(_solve(given, trusted), trusted)

    def trusting_now(self, students: Students) -> Floats:
        """The students' rows of L, from whom they trust at this moment."""
        return _solve(self.declared(students), self.trusted)

    def declared(self, students: Students) -> csr_array:
        return links(students.trust, (len(students), len(self.trusted)))

    def circles(self, students: Students) -> csr_array:
        """F, students × users: a softmax over the top of each row of N, completed by L Rᵀ.

        The row of a student who trusts nobody is empty.
        """
        declared = self.declared(students)
        linked = np.flatnonzero(np.diff(declared.indptr))
        if not len(linked):
            return declared
        trusting = _solve(declared, self.trusted)

        def completed(block: Ints) -> Floats:
            places = linked[block]
            trust, known, own = (
                trusting[places] @ self.trusted.T,
                declared[places].tocoo(),
                students.row[places],
            )
            trust[known.coords] = known.data
            trust[own != NONE, own[own != NONE]] = 0
            return trust

        top = keep_top(completed, (len(linked), len(self.trusted)), CIRCLE, LEAST_TRUST)
        shares, rows = np.exp(top.data / TEMPERATURE), row_numbers(top)
        return from_rows(shares / np.bincount(rows, shares)[rows], linked[rows], top.indices, declared.shape)


def links(trust: Trust, shape: tuple[int, int]) -> csr_array:
    """N, with each user's strongest link scaled to 1. A weight of 0 or less is no link."""
    trust = trust.take(trust.weight > 0)
    given = matrix(trust.weight, trust.user, trust.trusted, shape)
    given.data /= row_maxima(given, given.data)[row_numbers(given)]
    return given


def _solve(links: csr_array, other: Floats) -> Floats:
    """Each row's exact minimum, given the other side. It is zero for a row without links."""
    rows = np.zeros((links.shape[0], RANK), np.float32)
    linked = np.flatnonzero(np.diff(links.indptr))
    if not len(linked):
        return rows
    shared = UNLINKED_WEIGHT * (other.T @ other) + RIDGE * np.eye(RANK, dtype=np.float32)
    links = links[linked]
    used, columns = np.unique(links.indices, return_inverse=True)
    extra = np.full(links.nnz, 1 - UNLINKED_WEIGHT, np.float32)
    outer = (other[used, :, None] * other[used, None]).reshape(len(used), -1)
    hessians = (csr_array((extra, columns, links.indptr)) @ outer).reshape(-1, RANK, RANK) + shared
    rows[linked] = np.linalg.solve(hessians, (links @ other)[:, :, None])[:, :, 0]
    return rows
