"""`ahp-cf`: neighbours by weighted behaviour, for portals where few students rate."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from recommender.engine.ahp import behaviour_scores
from recommender.engine.blocks import blocks
from recommender.engine.data import (
    NONE,
    Action,
    Bools,
    Catalogue,
    Dataset,
    Events,
    Floats,
    Ints,
    Profiles,
    Students,
)
from recommender.engine.model import Cause, Model, Reason, Settings
from recommender.engine.sparse import (
    dense_product,
    matrix,
    row_norms,
    row_numbers,
    stacked,
    strongest,
    with_values,
)

BEHAVIOUR_SHARE = 0.98  # w; the rest of a similarity is the likeness of profiles
USER_NEIGHBOURS = 100
RESOURCE_NEIGHBOURS = 30
USER_SHARE = 0.6  # of a score; the rest is from similar resources
YEARS_APART = 2.0  # that count as a distance of 1
CODES = 2**10  # the columns kept for each discrete feature


@dataclass(frozen=True)
class Moments:
    """Of each row of behaviour scores, with what is untouched counted as zero; and its profile."""

    mean: Floats
    inverse_spread: Floats  # 1 / ‖row − mean‖, and 0 for a constant row
    profile: csr_array
    profile_square: Floats

    @classmethod
    def of(cls, scores: csr_array, profile: csr_array) -> Self:
        width = max(scores.shape[1], 1)
        mean, square = row_norms(scores, 1) / width, row_norms(scores) ** 2
        spread = square - width * mean**2
        inverse = np.where(spread > 1e-6 * square, np.maximum(spread, 1e-30) ** -0.5, 0)
        return cls(mean.astype(np.float32), inverse.astype(np.float32), profile, profile.power(2).sum(axis=1))


@dataclass(frozen=True)
class AhpCF(Model):
    """sim = w · Pearson(R) + (1 − w) / (1 + distance between profiles), for users and for resources.

    A list is ranked by Σ sim(u, v) · (R_vi − R̄_v) over the student's nearest users, and by
    Σ sim(j, i) · (R_uj − R̄_j) over the touched resources j that have i among their nearest. Each sum is
    scaled by its largest value before the two are mixed.
    """

    weights: tuple[float, ...] | None
    by_user: csr_array  # R
    by_resource: csr_array  # Rᵀ
    users: Moments
    resource_mean: Floats
    nearest_resources: csr_array

    @classmethod
    def fit(cls, data: Dataset, settings: Settings) -> Self:
        by_user = _scores(data, data.n_resources, settings.behaviour_weights)
        by_resource = by_user.T.tocsr()
        kinds = _kinds(data.catalogue)
        resources = Moments.of(by_resource, hstack(_one_hot(*kinds), format="csr"))
        return cls(
            n_resources=data.n_resources,
            weights=settings.behaviour_weights,
            by_user=by_user,
            by_resource=by_resource,
            users=Moments.of(by_user, _user_profiles(data.profiles)),
            resource_mean=resources.mean,
            nearest_resources=_nearest_resources(by_user, by_resource, resources, kinds),
        )

    def score(self, students: Students, allowed: Bools) -> Floats:
        by_users, by_resources = self._sums(students)[2:]
        return by_users + by_resources

    def reasons(self, student: Students, resources: Ints) -> list[Reason | None]:
        neighbours, history, by_users, by_resources = self._sums(student)
        liked = neighbours.data[:, None] * self.by_user[neighbours.indices][:, resources].toarray()
        led = history.data[:, None] * self.nearest_resources[history.indices][:, resources].toarray()
        reasons: list[Reason | None] = []
        for column, resource in enumerate(resources):
            likers = [row for row in np.argsort(-liked[:, column])[:3] if liked[row, column] > 0]
            if by_resources[0, resource] > max(by_users[0, resource], 0):
                reasons.append(Reason(Cause.USED_WITH, int(history.indices[led[:, column].argmax()])))
            else:
                users = tuple(neighbours.indices[likers].tolist())
                reasons.append(Reason(Cause.NEIGHBOURS, users=users) if users else None)
        return reasons

    def nearest_users(self, students: Students, scores: csr_array) -> csr_array:
        """Students × users: the similarity of the nearest among the others who did anything."""
        own, others = Moments.of(scores, _user_profiles(students.profiles)), self.users
        has_profiles = own.profile.nnz or others.profile.nnz
        parts = []
        for rows in blocks(len(students), len(others.mean)):
            shared = own.profile[rows].toarray() @ others.profile.T if has_profiles else None
            products = dense_product(scores[rows], self.by_resource)
            similar = _similarity(own, rows[:, None], others, slice(None), products, shared, self.n_resources)
            similar *= others.mean > 0
            known = np.flatnonzero(students.row[rows] != NONE)
            similar[known, students.row[rows][known]] = 0
            parts.append(_largest(similar, USER_NEIGHBOURS))
        return stacked(parts, len(others.mean))

    def _sums(self, students: Students) -> tuple[csr_array, csr_array, Floats, Floats]:
        """The nearest users, the centred history, and the scaled sums over users and over resources."""
        scores = _scores(students, self.n_resources, self.weights)
        neighbours = self.nearest_users(students, scores)
        history = with_values(scores, scores.data - self.resource_mean[scores.indices])
        by_users = (neighbours @ self.by_user).toarray() - (neighbours @ self.users.mean)[:, None]
        by_resources = (history @ self.nearest_resources).toarray()
        for sums, share in ((by_users, USER_SHARE), (by_resources, 1 - USER_SHARE)):
            untouched = sums.copy()
            untouched[scores.nonzero()] = 0
            largest = untouched.max(axis=1, keepdims=True, initial=0)
            sums *= share / np.where(largest > 0, largest, 1)
        return neighbours, history, by_users, by_resources


def _scores(source: Dataset | Students, n_resources: int, weights: tuple[float, ...] | None) -> csr_array:
    """R, in which a rating counts as a view."""
    shape, ratings = (len(source.profiles), n_resources), source.ratings
    views = Events(ratings.user, ratings.resource, np.full(len(ratings), Action.VIEW), ratings.time)
    return behaviour_scores(source.events, shape, weights) + behaviour_scores(views, shape, weights)


def _similarity(
    some: Moments,
    rows: Ints,
    others: Moments,
    columns: Ints | slice,
    products: Floats,
    shared: Floats | None,
    width: int,
) -> Floats:
    """Of pairs of rows, from the inner products of their scores and of their profiles (None: all are 0)."""
    products -= width * some.mean[rows] * others.mean[columns]
    products *= BEHAVIOUR_SHARE * some.inverse_spread[rows]
    products *= others.inverse_spread[columns]
    square = 0 if shared is None else some.profile_square[rows] + others.profile_square[columns] - 2 * shared
    products += (1 - BEHAVIOUR_SHARE) / (1 + np.sqrt(np.maximum(square, 0, dtype=np.float32)))
    return products


def _largest(values: Floats, k: int) -> csr_array:
    """Each row's k largest positive values. A sample sets a floor first, which spares sorting the rest."""
    sample = values[:, :: max(1, values.shape[1] // (64 * k))]
    floor = np.partition(sample, -k)[:, -k, None] if sample.shape[1] > k else 0
    rows, columns = np.divmod(np.flatnonzero(values >= np.maximum(floor, 1e-9)), values.shape[1])
    return strongest(matrix(values[rows, columns], rows, columns, values.shape), k)


def _nearest_resources(
    by_user: csr_array, by_resource: csr_array, moments: Moments, kinds: Ints
) -> csr_array:
    """Among those that share a user, so that the work grows with the events and not with resources²."""
    n_users, n_resources = by_user.shape
    parts = []
    for block in blocks(n_resources, min(n_resources, 4000)):
        products = by_resource[block] @ by_user
        rows, columns = np.repeat(block, np.diff(products.indptr)), products.indices.astype(np.intp)
        shared = _shared(kinds, rows, columns) if moments.profile.nnz else None
        similar = _similarity(moments, rows, moments, columns, products.data, shared, n_users)
        similar[(rows == columns) | (similar < 0)] = 0
        parts.append(strongest(with_values(products, similar), RESOURCE_NEIGHBOURS))
    return stacked(parts, n_resources)


def _shared(kinds: Ints, rows: Ints, columns: Ints) -> Floats:
    """The inner products of those resources' profiles."""
    alike = np.zeros(len(rows), np.int8)
    for codes in kinds:
        own = codes.take(rows)
        alike += (own == codes.take(columns)) & (own != NONE)
    return alike * np.float32(0.5**0.5) ** 2


def _one_hot(*features: Ints) -> list[csr_array]:
    """Scaled so that two different values are at a distance of 1."""
    columns = (np.where(codes == NONE, NONE, codes % CODES) for codes in features)
    return [matrix(0.5**0.5, np.arange(len(codes)), codes, (len(codes), CODES)) for codes in columns]


def _user_profiles(profiles: Profiles) -> csr_array:
    year = csr_array(np.nan_to_num(profiles.year[:, None] / YEARS_APART).astype(np.float32))
    chosen = profiles.subjects
    subjects = matrix(0.5**0.5, row_numbers(chosen), chosen.indices % CODES, (len(profiles), CODES))
    return hstack([*_one_hot(profiles.major), year, subjects], format="csr")


def _kinds(catalogue: Catalogue) -> Ints:
    """Features × resources."""
    codes = np.array([catalogue.subject, catalogue.type, catalogue.level, catalogue.language])
    return np.where(codes == NONE, NONE, codes % CODES).astype(np.int16)
