"""`robust-mf`: estimates from factors under Tukey's loss, and from neighbours who have earned trust."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.blocks import entries_of_product, keep_top, narrow
from recommender.engine.data import Bools, Dataset, Floats, Ints, Students
from recommender.engine.model import RatingModel, Reason, Settings
from recommender.engine.neighbours import averages, deviations, similarities
from recommender.engine.sparse import add_to, row_numbers, unit_rows, with_values
from recommender.engine.trust_mf import TrustMF

NEIGHBOURS = 50
LEAST_SIMILARITY = 0.1  # γ
SIMILARITY_SHARE, AUTHORITY_SHARE, OBJECTIVITY_SHARE = 0.8, 0.1, 0.1
CLOSE = 1 / 8  # of the scale's range: a rating predicts another well when within this
ADVICE_WEIGHT = 0.5


@dataclass(frozen=True)
class Raters:
    """All that an estimate needs of some students. Working it out is nearly all of an estimate's cost."""

    rows: Floats  # b_u, then p_u
    neighbours: csr_array


@dataclass(frozen=True)
class RobustMF(RatingModel):
    """r̂_ui = b_ui + q_i·p_u + ½ |N(u)|^(−1/2) Σ_{v ∈ N(u) who rated i} e_vi · t_uv.

    The first two terms are those of `trust-mf`, fitted under Tukey's loss, and e_vi is what they leave of
    v's rating. t_uv = (a weighted mean of sim_uv, v's authority and v's objectivity) · (1 − v's suspicion).
    """

    cutoff: ClassVar[float] = 4.7 / 4  # Tukey's c, of the scale's range: 4.7 stars from 1 to 5

    base: TrustMF
    tastes: csr_array  # resources × users
    residuals: csr_array  # users × resources
    standing: Floats  # the part of t_uv that depends on v alone
    innocence: Floats

    @classmethod
    def fit(cls, data: Dataset, settings: Settings) -> Self:
        ratings, shape = data.ratings, (data.n_users, data.n_resources)
        base = TrustMF.fit(data, settings, cls.cutoff * _range(data))
        left = ratings.value - base.factors.estimate(base.factors.users[ratings.user], ratings.resource)
        return cls(
            data.n_resources,
            base,
            narrow(unit_rows(deviations(ratings, shape)).T.tocsr()),
            narrow(csr_array((left, (ratings.user, ratings.resource)), shape=shape)),
            AUTHORITY_SHARE * authority(data) + OBJECTIVITY_SHARE * objectivity(data),
            np.ones(data.n_users) if settings.suspicion is None else 1 - settings.suspicion,
        )

    def neighbours(self, students: Students) -> csr_array:
        """Students × users: ½ t_uv / √|N(u)|."""
        tastes = unit_rows(deviations(students.ratings, (len(students), self.n_resources)))
        trust = keep_top(
            lambda places: similarities(tastes[places], self.tastes, students.row[places]),
            (len(students), len(self.standing)),
            NEIGHBOURS,
            LEAST_SIMILARITY,
        )
        others = trust.indices
        earned = (SIMILARITY_SHARE * trust.data + self.standing[others]) * self.innocence[others]
        return with_values(trust, ADVICE_WEIGHT * earned * np.diff(trust.indptr)[row_numbers(trust)] ** -0.5)

    def estimate(self, students: Students, places: Ints, resources: Ints) -> Floats:
        return self.estimate_for(self.raters(students), places, resources)

    def raters(self, students: Students) -> Raters:
        return Raters(self.base.rows(students), self.neighbours(students))

    def estimate_for(self, raters: Raters, places: Ints, resources: Ints) -> Floats:
        advice = entries_of_product(raters.neighbours, self.residuals, places, resources)
        return np.clip(
            self.base.estimate_for(raters.rows[places], resources) + advice, *self.base.factors.scale
        )

    def score(self, students: Students, allowed: Bools) -> Floats:
        scores = self.base.score(students, allowed)
        add_to(scores, self.neighbours(students) @ self.residuals / self.base.factors.spread)
        return scores

    def reasons(self, student: Students, resources: Ints) -> list[Reason | None]:
        return self.base.reasons(student, resources)


@dataclass(frozen=True)
class Stars(RobustMF):
    """The estimates that the portal serves: the factors of `trust-mf` with the neighbours of `robust-mf`.

    Tukey's loss is left out. It costs accuracy, and where fakes outnumber a resource's real raters it is the
    real ones whom it discounts. The screen in `integrity` does that job, and those whom it lets pass all
    count in full.
    """

    cutoff: ClassVar[float] = np.inf

    @classmethod
    def fit(cls, data: Dataset, settings: Settings) -> Self:
        return super().fit(data, replace(settings, suspicion=None))


def authority(data: Dataset) -> Floats:
    """The share of others' ratings, of the resources that v rated, which r̄_u + (r_vi − r̄_v) came close to."""
    ratings = data.ratings
    gaps = (ratings.value - averages(ratings.user, ratings.value, data.n_users)[ratings.user]) / _range(data)
    # Gaps lie within ±1, so one sorted line keeps each resource's gaps together.
    line = 4.0 * ratings.resource + gaps
    ordered, reach = np.sort(line), CLOSE + 1e-7
    close = np.searchsorted(ordered, line + reach) - np.searchsorted(ordered, line - reach) - 1
    others = np.bincount(ratings.resource)[ratings.resource] - 1
    return np.bincount(ratings.user, close, data.n_users) / np.maximum(
        np.bincount(ratings.user, others, data.n_users), 1
    )


def objectivity(data: Dataset) -> Floats:
    """1 − the mean distance of v's ratings from the resources' means, as a share of the scale's range."""
    ratings = data.ratings
    gaps = ratings.value - averages(ratings.resource, ratings.value, data.n_resources)[ratings.resource]
    return 1 - averages(ratings.user, np.abs(gaps), data.n_users) / _range(data)


def _range(data: Dataset) -> float:
    return data.scale[1] - data.scale[0] or 1.0
