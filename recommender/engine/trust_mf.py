"""`trust-mf`: matrix factorisation that draws each student towards the people they trust."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.adam import one_thread
from recommender.engine.blocks import narrow
from recommender.engine.data import Action, Bools, Dataset, Floats, Ints, Students
from recommender.engine.factors import Factors
from recommender.engine.model import Cause, RatingModel, Reason, Settings
from recommender.engine.neighbours import backers
from recommender.engine.sparse import add_to
from recommender.engine.trust import TrustNetwork

LIKED_FROM = 0.75  # of the way up the scale: 4 of 5 stars
POPULARITY_WEIGHT = 0.1


@dataclass(frozen=True)
class TrustMF(RatingModel):
    """Minimises Σ (r_xy − μ − b_x − b_y − P_x·Q_y)² + λ_T Σ_x ‖P_x − Σ_n F_xn P_n‖², with learnt priors.

    Each P_x answers only for its own trust term, so nobody can move a student's estimates by trusting them.

    A list is ranked by the estimate, in standard deviations of all ratings, plus the share of the student's
    circle F who liked the resource, plus a little popularity. It thus works before anyone has rated.
    """

    network: TrustNetwork
    factors: Factors
    likes: csr_array  # users × resources
    popularity: Floats

    @classmethod
    def fit(cls, data: Dataset, settings: Settings, cutoff: float = np.inf) -> Self:
        """With a `cutoff`, under Tukey's loss."""
        with one_thread():
            network = TrustNetwork.fit(data, settings.seed)
            circles = network.circles(data.students(np.arange(data.n_users)))
            factors = Factors.fit(data, circles, cutoff, settings.seed)
        people = np.log1p(data.touched().sum(axis=0))
        popularity = POPULARITY_WEIGHT * people / people.max(initial=1)
        return cls(data.n_resources, network, factors, _likes(data), popularity)

    def estimate(self, students: Students, places: Ints, resources: Ints) -> Floats:
        return self.estimate_for(self.rows(students)[places], resources)

    def rows(self, students: Students) -> Floats:
        """Each student's bias and factors, as they are at this moment."""
        return self.factors.fold_in(students, self.network.circles(students))[0].mean

    def estimate_for(self, rows: Floats, resources: Ints) -> Floats:
        return np.clip(self.factors.estimate(rows, resources), *self.factors.scale, dtype=float)

    def uncertainty(self, students: Students, places: Ints, resources: Ints) -> Floats:
        """The standard deviation of each rating around its estimate."""
        users, precisions = self.factors.fold_in(students, self.network.circles(students))
        return np.sqrt(self.factors.variance(users.take(places), precisions[places], resources))

    def score(self, students: Students, allowed: Bools) -> Floats:
        circles = self.network.circles(students)
        scores = self.factors.standard_estimates(self.factors.fold_in(students, circles)[0].mean)
        scores += self.popularity
        add_to(scores, circles @ self.likes)
        return scores

    def reasons(self, student: Students, resources: Ints) -> list[Reason | None]:
        well_rated = (self.factors.slot[resources] >= 0) & (self.factors.resources[resources, 0] > 0)
        trusted = backers(self.network.declared(student), self.likes, np.zeros_like(resources), resources)
        return [
            Reason(Cause.TRUSTED, users=users) if users else Reason(Cause.WELL_RATED) if good else None
            for users, good in zip(trusted, well_rated, strict=True)
        ]


def _likes(data: Dataset) -> csr_array:
    """1 for a high rating and, where the user gave no rating, for a favourite or a completion."""
    low, high = data.scale
    events = data.events.take(np.isin(data.events.action, (Action.FAVOURITE, Action.COMPLETE)))
    shape = data.n_users, data.n_resources
    acted = csr_array((np.ones(len(events), np.float32), (events.user, events.resource)), shape=shape).sign()
    verdicts = np.where(data.ratings.value >= low + LIKED_FROM * (high - low), 1, -1).astype(np.float32)
    rated = csr_array((verdicts, (data.ratings.user, data.ratings.resource)), shape=shape)
    return narrow(acted + rated > 0)
