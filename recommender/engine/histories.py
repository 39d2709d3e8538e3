"""Each student's events and ratings as one sequence of resources, in visits."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from recommender.engine.data import DAY, Action, Bools, Dataset, Events, Floats, Ints, Ratings, Students
from recommender.engine.sparse import from_rows

RECENCY = 0.5


def clocks(events: Events, ratings: Ratings) -> tuple[Floats, Floats]:
    """Their times. A row without one gets a day of its own before 1970, which keeps the rows in order."""
    times = np.concatenate([events.time, ratings.time])
    times = np.where(np.isnan(times), DAY * np.arange(-len(times), 0), times)
    return times[: len(events)], times[len(events) :]


def run_starts(*columns: Ints | Floats) -> Bools:
    """Where any of the columns differs from the row before."""
    starts = np.ones(len(columns[0]), bool)
    starts[1:] = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    return starts


@dataclass(frozen=True)
class Histories:
    """One row for each resource that a student touched: student by student, in order of first opening."""

    n_students: int
    user: Ints
    resource: Ints
    opened: Floats  # by `clocks`
    latest: Floats  # when it was last touched
    back: Ints  # 0 for what the student touched last, 1 for the resource before that, and so on
    action: Ints  # the strongest
    rating: Floats  # NaN where there is none

    @classmethod
    def of(cls, source: Dataset | Students) -> Self:
        events, ratings = source.events, source.ratings
        user = np.concatenate([events.user, ratings.user]).astype(np.int64)
        resource = np.concatenate([events.resource, ratings.resource])
        clock = np.concatenate(clocks(events, ratings))
        order = np.lexsort((clock, user))
        user, resource, clock = user[order], resource[order], clock[order]
        action = np.concatenate([events.action, np.full(len(ratings), Action.VIEW)])[order]
        rating = np.concatenate([np.full(len(events), np.nan), ratings.value])[order]

        by_pair = np.argsort(user << 32 | resource, kind="stable")
        starts = np.flatnonzero(run_starts(user[by_pair], resource[by_pair]))
        in_order = np.argsort(by_pair[starts])
        first, last = by_pair[starts][in_order], np.maximum.reduceat(by_pair, starts)[in_order]
        ends = np.cumsum(np.bincount(user[first]))
        return cls(
            n_students=len(source.profiles),
            user=user[first],
            resource=resource[first],
            opened=clock[first],
            latest=clock[last],
            back=ends[user[first]] - 1 - np.argsort(np.argsort(last)),
            action=np.maximum.reduceat(action[by_pair], starts)[in_order],
            rating=np.fmax.reduceat(rating[by_pair], starts)[in_order],
        )

    @cached_property
    def lengths(self) -> Ints:
        return np.bincount(self.user, minlength=self.n_students)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def place(self) -> Ints:
        """0 for what a student opened first, 1 for the next, and so on."""
        return np.arange(len(self.user)) - self.starts[self.user]

    @cached_property
    def emphasis(self) -> Floats:
        """How much a row counts in learning what comes next.

        A history's latest steps say most about what is current, and one long history must not drown many short.
        """
        return (1 + self.back.astype(np.float32)) ** -RECENCY

    @cached_property
    def day(self) -> Floats:
        """A visit is a day on which a student opened something new."""
        return self.opened // DAY

    @cached_property
    def begins_visit(self) -> Bools:
        return run_starts(self.user, self.day)

    @cached_property
    def last_seen(self) -> Floats:
        """For each student, the clock of their last touch; NaN if there is none."""
        return self.at_last(self.latest, np.nan)

    def at_last(self, column: Floats | Ints, missing: float) -> Floats:
        """For each student, the column's value at what they touched last."""
        values = np.full(self.n_students, missing, float)
        values[self.user[self.back == 0]] = column[self.back == 0]
        return values

    def total(self, column: Floats | Ints | Bools) -> Floats:
        """For each student, the column's sum."""
        return np.bincount(self.user, column, self.n_students).astype(float)

    def matrix(self, weights: ArrayLike, n_resources: int) -> csr_array:
        """Students × resources, with a weight for each row. Resources from `n_resources` on are left out."""
        values = np.broadcast_to(np.asarray(weights, np.float32), self.user.shape)
        rows = self._by_resource[((values != 0) & (self.resource < n_resources))[self._by_resource]]
        return from_rows(values[rows], self.user[rows], self.resource[rows], (self.n_students, n_resources))

    @cached_property
    def _by_resource(self) -> Ints:
        return np.argsort(self.user << 32 | self.resource)
