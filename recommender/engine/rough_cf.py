"""`rough-cf`: collaborative filtering among the members of a student's rough clusters."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from recommender.engine.ahp import behaviour_scores
from recommender.engine.blocks import best_allowed, entries_of_product, keep_top, narrow
from recommender.engine.data import NONE, Bools, Dataset, Events, Floats, Ints, Ratings, Students
from recommender.engine.model import Cause, RatingModel, Reason, Settings
from recommender.engine.neighbours import averages, backers, deviations, pattern, similarities
from recommender.engine.rough_kmeans import RoughClusters, rough_kmeans
from recommender.engine.sparse import dense_product, unit_rows

NEIGHBOURS = 200
MOST_CLUSTERS = 40
MARGIN = 0.1
FILL_WEIGHT = 0.5  # the clusters' opinion counts as one neighbour of this similarity
PRIOR_RATINGS = 3
POPULARITY_WEIGHT = 1e-3


@dataclass(frozen=True)
class RoughCF(RatingModel):
    """Estimates r̄_u + (Σ sim·(r_vi − r̄_v) + β·fill_ui) / (Σ sim + β), and ranks by Σ sim·(v's taste for i).

    A taste is a user's centred ratings beside their behaviour scores, each of length 1. Its cosine is the
    adjusted cosine where there are only ratings, and the plain cosine where there is only behaviour.
    `fill` is the opinion of the student's clusters, weighted by similarity to their centres.
    """

    scale: tuple[float, float]
    mean: float
    behaviour_weights: tuple[float, ...] | None
    clusters: RoughClusters
    tastes: csr_array  # (ratings, then behaviour) × users
    interest: csr_array  # users × resources: the two halves of a taste, added
    deviations: csr_array
    fill: csr_array  # clusters, then everyone × resources: the mean of r_vi − r̄_v
    popularity: Floats

    @classmethod
    def fit(cls, data: Dataset, settings: Settings) -> Self:
        shape = data.n_users, data.n_resources
        tastes = _tastes(data.events, data.ratings, shape, settings.behaviour_weights)
        active = np.count_nonzero(np.diff(tastes.indptr))
        k = int(np.clip(np.sqrt(active) / 6, 2, MOST_CLUSTERS))
        clusters = rough_kmeans(tastes, k, margin=MARGIN, seed=settings.seed)
        gaps, people = deviations(data.ratings, shape), data.touched().sum(axis=0)
        return cls(
            data.n_resources,
            data.scale,
            float(data.ratings.value.mean() if len(data.ratings) else np.mean(data.scale)),
            settings.behaviour_weights,
            clusters,
            narrow(tastes.T.tocsr()),
            narrow(tastes[:, : data.n_resources] + tastes[:, data.n_resources :]),
            gaps,
            _fill(clusters.upper, gaps),
            POPULARITY_WEIGHT * people / people.max(initial=1),
        )

    @cached_property
    def _memberships(self) -> Ints:
        return _bits(self.clusters.upper)

    @cached_property
    def _rated(self) -> csr_array:
        return pattern(self.deviations)

    def neighbours(self, students: Students) -> tuple[csr_array, Floats]:
        """Students × users: the similarity of the nearest in their upper approximations.

        Also students × rows of `fill`: the share of each, which is all on the last for one in no cluster.
        """
        shape = len(students), self.n_resources
        tastes = _tastes(students.events, students.ratings, shape, self.behaviour_weights)
        cosines, upper = self.clusters.place(tastes)
        members = self._memberships

        def within_clusters(places: Ints) -> Floats:
            shared = _bits(upper[places])[:, None] & members
            return similarities(tastes[places], self.tastes, students.row[places]) * (shared > 0)

        shares = np.maximum(cosines, 0) * upper
        shares = np.column_stack([shares, ~shares.any(axis=1)])
        nearest = keep_top(within_clusters, (len(students), len(members)), NEIGHBOURS, 0)
        return nearest, shares / shares.sum(axis=1, keepdims=True)

    def estimate(self, students: Students, places: Ints, resources: Ints) -> Floats:
        nearest, shares = self.neighbours(students)
        own = averages(students.ratings.user, students.ratings.value, len(students), self.mean, 1)
        total = entries_of_product(nearest, self.deviations, places, resources)
        weight = entries_of_product(nearest, self._rated, places, resources)
        fill = entries_of_product(narrow(csr_array(shares)), self.fill, places, resources)
        return np.clip(own[places] + (total + FILL_WEIGHT * fill) / (weight + FILL_WEIGHT), *self.scale)

    def score(self, students: Students, allowed: Bools) -> Floats:
        return self._scores(self.neighbours(students)[0])

    def reasons(self, student: Students, resources: Ints) -> list[Reason | None]:
        return self._reasons(self.neighbours(student)[0], np.zeros_like(resources), resources)

    def explained(self, students: Students, k: int, allowed: Bools) -> tuple[Ints, list[Reason | None]]:
        nearest = self.neighbours(students)[0]
        best = best_allowed(self._scores(nearest), allowed, k)
        return best, self._reasons(nearest, np.nonzero(best != NONE)[0], best[best != NONE])

    def _scores(self, nearest: csr_array) -> Floats:
        scores = dense_product(nearest, self.interest)
        scores += self.popularity
        return scores

    def _reasons(self, nearest: csr_array, places: Ints, resources: Ints) -> list[Reason | None]:
        alike = backers(nearest, self.interest, places, resources)
        return [
            Reason(Cause.NEIGHBOURS, users=users) if users else Reason(Cause.POPULAR) if popular else None
            for users, popular in zip(alike, self.popularity[resources], strict=True)
        ]


def _tastes(
    events: Events, ratings: Ratings, shape: tuple[int, int], weights: tuple[float, ...] | None
) -> csr_array:
    halves = deviations(ratings, shape), behaviour_scores(events, shape, weights)
    tastes = unit_rows(hstack([unit_rows(half) for half in halves], format="csr")).copy()
    tastes.eliminate_zeros()
    return tastes


def _bits(upper: Bools) -> Ints:
    return upper @ (1 << np.arange(upper.shape[1]))


def _fill(upper: Bools, gaps: csr_array) -> csr_array:
    """A cluster with few ratings of a resource is drawn towards everyone's opinion, and that towards 0."""
    rated = pattern(gaps)
    everyone = gaps.sum(axis=0) / (rated.sum(axis=0) + PRIOR_RATINGS)
    members = upper.T.astype(np.float32)
    clusters = (members @ gaps + PRIOR_RATINGS * everyone) / (members @ rated + PRIOR_RATINGS)
    return narrow(csr_array(np.vstack([clusters, everyone])))
