"""The one interface of every model.

A model is a frozen dataclass of what it learnt, which is all that `storage` needs to save it. A worker fits
it to a `Dataset`. A web process then asks it about `Students` as they are now, so that neither a newcomer nor
something done a moment ago has to wait for training.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, Self

import numpy as np

from recommender.engine.blocks import best_allowed
from recommender.engine.data import NONE, Bools, Dataset, Floats, Ints, Students


class EngineError(Exception):
    """A request that the engine cannot meet. The message names the cause."""


@dataclass(frozen=True)
class Settings:
    """What admins and other jobs tell a model, beside the data."""

    seed: int = 0
    now: float = np.nan  # NaN: the time of the last event
    behaviour_weights: tuple[float, ...] | None = None  # one for each Action; None: the default comparisons
    suspicion: Floats | None = None  # from 0 to 1 for each user; None: `train` screens the accounts itself


class Cause(StrEnum):
    POPULAR = "popular"
    WELL_RATED = "well_rated"
    TRUSTED = "trusted"  # `users` are trusted by the student and liked it
    NEIGHBOURS = "neighbours"  # `users` are like the student and liked it
    SIMILAR = "similar"  # its text is like that of `resource`
    USED_WITH = "used_with"  # those who used `resource` used it too
    FOLLOWS = "follows"  # students open it after `resource`
    UNFINISHED = "unfinished"
    SUBJECT = "subject"
    GOAL = "goal"
    COURSE = "course"
    NEW = "new"
    SERIES = "series"  # it was uploaded right after `resource`
    BESIDE = "beside"  # it was uploaded shortly before `resource`
    TRENDING = "trending"
    COHORT = "cohort"  # popular in the student's major or year


@dataclass(frozen=True)
class Reason:
    """Why a resource was recommended. The portal decides whether `resource` and `users` may be named."""

    cause: Cause
    resource: int = NONE
    users: tuple[int, ...] = ()


@dataclass(frozen=True)
class Model(ABC):
    uses_text: ClassVar[bool] = False  # if not, `Catalogue.terms` and `Profiles.goals` may be left empty

    n_resources: int

    @classmethod
    @abstractmethod
    def fit(cls, data: Dataset, settings: Settings) -> Self: ...

    @abstractmethod
    def score(self, students: Students, allowed: Bools) -> Floats:
        """A new students × resources array: higher is better, and finite wherever `allowed`.

        `allowed` has that shape too. The other scores are never read, so a model need not work them out.
        Study groups read the differences between one student's scores as log-odds.
        """

    def rank(self, students: Students, k: int, allowed: Bools) -> Ints:
        """Students × k: the best allowed resources, padded with NONE. Rules on variety belong here."""
        return best_allowed(self.score(students, allowed), allowed, k)

    @abstractmethod
    def reasons(self, student: Students, resources: Ints) -> list[Reason | None]:
        """For a batch of one, the true main cause of each resource's score, or None if it has none."""

    def explained(self, students: Students, k: int, allowed: Bools) -> tuple[Ints, list[Reason | None]]:
        """`rank`, and the reason for each resource in it, row after row. A model may do both at once."""
        best, reasons = self.rank(students, k, allowed), list[Reason | None]()
        for place in np.flatnonzero((best != NONE).any(axis=1)):
            reasons += self.reasons(students.take(np.array([place])), best[place][best[place] != NONE])
        return best, reasons


@dataclass(frozen=True)
class RatingModel(Model):
    @abstractmethod
    def estimate(self, students: Students, places: Ints, resources: Ints) -> Floats:
        """The rating, within the scale, for each place in the batch and resource (NONE: a new one)."""


@dataclass(frozen=True)
class Forecaster(Model):
    @abstractmethod
    def forecast(self, students: Students) -> tuple[Ints, Ints, Floats]:
        """Places in the batch, resources they may complete within a month, and scores comparable for all."""
