"""The matrix factorisation under `trust-mf` and `robust-mf`: r_ui ≈ μ + b_u + b_i + p_u·q_i.

It is solved by variational Bayes: alternating least squares in which each row (b, p) keeps its uncertainty.
The regularisation is then learnt from the data, and nothing has to be tuned for a class or a campus. A row's
prior mean is regressed on who touched what, which says much about those with few ratings.
Ratings are standardised throughout.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import qr
from scipy.sparse import csr_array, diags_array

from recommender.engine.data import NONE, Dataset, Floats, Ints, Students
from recommender.engine.posterior import RANK, WIDTH, Evidence, Rows, moments, pack, unpack
from recommender.engine.sparse import row_numbers, with_values

SWEEPS = 20
WARM_UP = 2  # sweeps before the priors are learnt: sooner, and they would shut unused factors for good
FOLD_IN_SWEEPS = 3
PATTERNS = 64
PATTERN_RIDGE = 80.0
FIRST_VARIANCE = 0.2
FIRST_VARIANCE_ROWS = 5
FIRST_PRECISION = 1.5
STEADINESS_RATINGS = 20  # a user's own noise outweighs everyone's beyond this many ratings
TRUST_PULL = 1.0  # λ_T


@dataclass(frozen=True)
class Prior:
    """A row is normal around `weights`ᵀ · (1, log n, what it touched / √n), having touched n."""

    weights: Floats
    precision: Floats

    def mean(self, touched: csr_array) -> Floats:
        size, pattern = _usage(touched)
        return size @ self.weights[:2] + pattern @ self.weights[2:]


@dataclass(frozen=True)
class Factors:
    scale: tuple[float, float]
    mean: float
    spread: float
    cutoff: float  # Tukey's c, standardised; infinite for plain least squares
    precision: float  # 1 / the variance of a rating's noise
    user_prior: Prior
    users: Floats  # b_u, then p_u
    resources: Floats  # b_i, then q_i; ends with the row for a new resource, which NONE indexes
    slot: Ints  # each resource's row in `covariances`, whose last row is for the unrated
    covariances: Floats

    @classmethod
    def fit(cls, data: Dataset, trust: csr_array, cutoff: float, seed: int) -> Self:
        """`trust` is F, users × users, whose rows add up to 1 or are empty. `cutoff` is in rating points."""
        ratings, random = data.ratings, np.random.default_rng(seed)
        mean = float(ratings.value.mean() if len(ratings) else np.mean(data.scale))
        spread = float(ratings.value.std() if len(ratings) else 0) or 1.0
        touched = data.touched() if len(ratings) else csr_array((data.n_users, data.n_resources), dtype="f")
        users = _Side(touched, ratings.user, random)
        resources = _Side(touched.T.tocsr(), ratings.resource, random)
        values = ((ratings.value - mean) / spread).astype(np.float32)
        by_user = Evidence(users.place, resources.place, values, (len(users.rated), len(resources.rated)))
        by_resource = by_user.transposed()
        trust = trust[users.rated]
        precision = FIRST_PRECISION
        steadiness: Floats = np.ones(len(users.rated), np.float32)
        weights: Floats = np.ones(len(ratings), np.float32)
        for sweep in range(SWEEPS if len(ratings) else 0):
            pull = _pull(trust, users.everyone()) if trust.nnz else None
            sums = by_user.sums(moments(resources.rows), weights)
            users.rows = sums.solve(precision * steadiness, users.expected, users.precision, pull)
            if sweep >= WARM_UP:
                errors = sums.squared_errors(users.rows)
                precision = (len(ratings) + 1) / float(steadiness @ errors + 1 / FIRST_PRECISION)
                steadiness = _steadiness(by_user.counts, precision * errors)
                weights = tukey(by_user.residuals(users.rows.mean, resources.rows.mean), cutoff / spread)
            users.learn_prior(sweep)
            sums = by_resource.sums(moments(users.rows), weights * steadiness[users.place])
            resources.rows = sums.solve(np.array([precision]), resources.expected, resources.precision)
            resources.learn_prior(sweep)
        slot = np.full(data.n_resources, NONE, np.int32)
        slot[resources.rated] = np.arange(len(resources.rated))
        new = resources.prior().mean(csr_array((1, data.n_users), dtype="f"))
        covariances = np.vstack([resources.rows.covariance, pack(np.linalg.inv(resources.precision)[None])])
        learnt = users.prior(), users.everyone(), np.vstack([resources.everyone(), new]), slot, covariances
        return cls(data.scale, mean, spread, cutoff / spread, precision, *learnt)

    def fold_in(self, students: Students, trust: csr_array) -> tuple[Rows, Floats]:
        """The students' rows (b, p) and their ratings' precision, by the step that training takes."""
        ratings = students.ratings
        rated, columns = np.unique(ratings.resource, return_inverse=True)
        resources = Rows(self.resources[rated], self.covariances[self.slot[rated]])
        values = ((ratings.value - self.mean) / self.spread).astype(np.float32)
        evidence = Evidence(ratings.user, columns, values, (len(students), len(rated)))
        expected = self.user_prior.mean(students.touched(len(self.slot)))
        pull, known = _pull(trust, self.users), moments(resources)
        steadiness: Floats = np.ones(len(students))
        weights: Floats = np.ones(len(ratings), np.float32)
        for _ in range(FOLD_IN_SWEEPS):
            sums = evidence.sums(known, weights)
            rows = sums.solve(self.precision * steadiness, expected, self.user_prior.precision, pull)
            steadiness = _steadiness(evidence.counts, self.precision * sums.squared_errors(rows))
            weights = tukey(evidence.residuals(rows.mean, resources.mean), self.cutoff)
        return rows, self.precision * steadiness

    def estimate(self, users: Floats, resources: Ints) -> Floats:
        """For each pair of a user's row and a resource. Not yet held within the scale."""
        other = self.resources[resources]
        return self.mean + self.spread * (users[:, 0] + other[:, 0] + np.vecdot(users[:, 1:], other[:, 1:]))

    def variance(self, users: Rows, precisions: Floats, resources: Ints) -> Floats:
        """Of a rating around its estimate, to first order: the user's noise and the doubt about both rows."""
        rows = (
            users,
            Rows(self.resources[resources], self.covariances[np.append(self.slot, [NONE])[resources]]),
        )
        variance = 1 / precisions
        for own, other in (rows, rows[::-1]):
            x = np.column_stack([np.ones(len(resources)), other.mean[:, 1:]])
            variance = variance + np.einsum("ni,nij,nj->n", x, unpack(own.covariance), x)
        return self.spread**2 * variance

    def standard_estimates(self, users: Floats) -> Floats:
        """Users' rows × all resources, in standard deviations of all ratings."""
        estimates = np.insert(users[:, 1:], 0, 1, axis=1).astype(np.float32) @ self.resources[:-1].T
        estimates += (users[:, :1] + self.mean / self.spread).astype(np.float32)
        return estimates


def tukey(residuals: Floats, cutoff: float) -> Floats:
    """(1 − (e/c)²)², and 0 beyond c."""
    return np.maximum(1 - (residuals / cutoff) ** 2, 0) ** 2


def _pull(trust: csr_array, users: Floats) -> tuple[Floats, Floats]:
    """λ_T for those who trust anyone, and Σ_n F_xn P_n."""
    return TRUST_PULL * trust.sum(axis=1), trust @ users


def _steadiness(counts: Ints, scaled_errors: Floats) -> Floats:
    """How much more precise than the usual each user's ratings are: the mean of a gamma posterior."""
    return ((STEADINESS_RATINGS + counts) / (STEADINESS_RATINGS + scaled_errors)).astype(np.float32)


def _usage(touched: csr_array) -> tuple[Floats, csr_array]:
    count = np.maximum(np.diff(touched.indptr), 1).astype(np.float32)
    pattern = with_values(touched, touched.data * (count**-0.5)[row_numbers(touched)])
    return np.column_stack([np.ones_like(count), np.log(count)]), pattern


class _Side:
    """The users, or the resources, during training. Only those with ratings have rows to solve."""

    def __init__(self, touched: csr_array, raters: Ints, random: np.random.Generator) -> None:
        self.rated, self.place = np.unique(raters, return_inverse=True)
        size, pattern = _usage(touched)
        self.basis = _main_patterns(pattern, random)
        self.features = np.hstack([size, pattern @ self.basis])
        own = self.features[self.rated].astype(float)
        # The intercept is all but free, and the rest is shrunk.
        ridge = np.diag([1.0, *[PATTERN_RIDGE] * (own.shape[1] - 1)])
        self.regress = np.linalg.solve(own.T @ own + ridge, own.T).astype(np.float32)
        self.own = own.astype(np.float32)
        self.weights: Floats = np.zeros((own.shape[1], WIDTH), np.float32)
        self.expected: Floats = np.zeros((len(own), WIDTH), np.float32)
        self.precision: Floats = np.eye(WIDTH, dtype=np.float32) / FIRST_VARIANCE
        start = random.normal(0, 0.01, self.expected.shape).astype(np.float32)
        leading = self.own[:, 2 : 2 + RANK]
        start[:, 1 : 1 + leading.shape[1]] += 0.1 * (leading - leading.sum(axis=0) / max(len(own), 1))
        self.rows = Rows(start, pack(np.zeros((len(own), WIDTH, WIDTH), np.float32)))

    def learn_prior(self, sweep: int) -> None:
        self.weights = self.regress @ self.rows.mean
        self.expected = self.own @ self.weights
        if sweep >= WARM_UP:
            gaps = self.rows.mean - self.expected
            scatter = gaps.T @ gaps + unpack(self.rows.covariance.sum(axis=0, keepdims=True))[0]
            scatter += FIRST_VARIANCE_ROWS * FIRST_VARIANCE * np.eye(WIDTH)
            self.precision = np.linalg.inv(scatter / (len(gaps) + FIRST_VARIANCE_ROWS))

    def everyone(self) -> Floats:
        rows = self.features @ self.weights
        rows[self.rated] = self.rows.mean
        return rows

    def prior(self) -> Prior:
        return Prior(np.vstack([self.weights[:2], self.basis @ self.weights[2:]]), self.precision)


def _main_patterns(pattern: csr_array, random: np.random.Generator) -> Floats:
    """Columns × patterns: a randomised SVD with common columns damped, scaled to features of about size 1."""
    if not pattern.nnz:
        return np.zeros((pattern.shape[1], 0), np.float32)
    damping = np.maximum(np.bincount(pattern.indices, minlength=pattern.shape[1]), 1).astype("f") ** -0.25
    damped = pattern @ diags_array(damping)
    basis = random.standard_normal((pattern.shape[1], PATTERNS + 8), np.float32)
    for _ in range(3):
        # In doubles, since with few rows the last columns are all but dependent. SciPy's is twice as quick as NumPy's.
        spanned = (damped.T @ (damped @ basis)).astype(float, order="F")
        basis = qr(spanned, mode="economic", overwrite_a=True)[0].astype(np.float32, order="C")
    features = damped @ basis
    turn = np.linalg.eigh(features.T @ features).eigenvectors[:, ::-1][:, :PATTERNS]
    size = np.sqrt((features @ turn).var(axis=0).mean())
    return damping[:, None] * (basis @ turn) / max(size, 1e-2)
