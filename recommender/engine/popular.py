"""`popular`: the baseline that every report shows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.engine.data import Bools, Dataset, Floats, Ints, Students
from recommender.engine.model import Cause, RatingModel, Reason, Settings

PRIOR_RATINGS = 5


@dataclass(frozen=True)
class Popular(RatingModel):
    """Ranks by the number of people who touched a resource, so that one person's repeats count once.

    Estimates (Σ r + 5μ) / (n + 5): a resource's mean rating, drawn towards the mean μ of all ratings.
    """

    people: Floats
    mean_rating: Floats  # ends with μ, which NONE indexes

    @classmethod
    def fit(cls, data: Dataset, settings: Settings) -> Self:
        ratings, size = data.ratings, data.n_resources + 1
        overall = ratings.value.mean() if len(ratings) else np.mean(data.scale)
        totals = np.bincount(ratings.resource, ratings.value, size) + PRIOR_RATINGS * overall
        counts = np.bincount(ratings.resource, minlength=size) + PRIOR_RATINGS
        return cls(data.n_resources, data.touched().sum(axis=0), np.clip(totals / counts, *data.scale))

    def score(self, students: Students, allowed: Bools) -> Floats:
        return np.tile(np.log1p(self.people), (len(students), 1))

    def estimate(self, students: Students, places: Ints, resources: Ints) -> Floats:
        return self.mean_rating[resources]

    def reasons(self, student: Students, resources: Ints) -> list[Reason | None]:
        return [Reason(Cause.POPULAR) if people else None for people in self.people[resources]]
