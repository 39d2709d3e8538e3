"""What the models learn from. Users and resources are numbered from 0; NONE marks a missing one."""

from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]
Bools = NDArray[np.bool_]

NONE = -1
DAY = 86_400.0


class Action(IntEnum):
    VIEW = 0
    FAVOURITE = 1
    PLAN = 2
    COMPLETE = 3


@dataclass(frozen=True)
class Table:
    """Columns of one length."""

    def __len__(self) -> int:
        return getattr(self, fields(self)[0].name).shape[0]

    def take(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))


@dataclass(frozen=True)
class Activity(Table):
    """A table whose rows each belong to one user."""

    user: Ints

    @cached_property
    def _by_user(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.user, kind="stable")
        return order, self.user[order]

    def of(self, users: Ints) -> Self:
        """The rows of `users`, one user after another, each renumbered by their place in `users`."""
        order, owner = self._by_user
        users = users.astype(owner.dtype)  # or searchsorted would convert the whole column
        starts = np.searchsorted(owner, users)
        counts = np.searchsorted(owner, users, side="right") - starts
        return replace(self.take(order[spans(starts, counts)]), user=np.repeat(np.arange(len(users)), counts))


@dataclass(frozen=True)
class Events(Activity):
    """Oldest first for each user. Times are seconds since 1970, NaN where unknown."""

    resource: Ints
    action: Ints
    time: Floats


@dataclass(frozen=True)
class Ratings(Activity):
    """One row for each pair of user and resource, oldest first for each user."""

    resource: Ints
    value: Floats
    time: Floats


@dataclass(frozen=True)
class Trust(Activity):
    trusted: Ints
    weight: Floats


@dataclass(frozen=True)
class Memberships(Table):
    """Who is in which study group."""

    group: Ints
    user: Ints


@dataclass(frozen=True)
class Catalogue(Table):
    """One row a resource. `terms` counts its analysed words, hashed so that new text needs no vocabulary."""

    terms: csr_array
    subject: Ints
    type: Ints
    level: Ints
    language: Ints
    owner: Ints
    published: Floats


@dataclass(frozen=True)
class Profiles(Table):
    """One row a user: what is known of them before they do anything."""

    major: Ints
    year: Floats
    joined: Floats
    subjects: csr_array  # users × subjects that they chose
    goals: csr_array  # users × terms of their written learning goals
    enrolled: csr_array  # users × resources of their courses

    def and_a_blank(self) -> Profiles:
        """With one more row, which NONE indexes."""
        subjects, goals, enrolled = (
            vstack([marks, csr_array((1, marks.shape[1]), dtype=marks.dtype)], format="csr")
            for marks in (self.subjects, self.goals, self.enrolled)
        )
        year, joined = np.append(self.year, [np.nan]), np.append(self.joined, [np.nan])
        return Profiles(np.append(self.major, [NONE]), year, joined, subjects, goals, enrolled)


@dataclass(frozen=True)
class Students:
    """A batch to be scored, as they are at this moment.

    In the tables, `user` is a place in the batch. Resources and trusted users are numbered as in the
    data that the model learnt from; those added since are left out.
    """

    row: Ints  # in the data that the model learnt from; NONE for a newcomer
    profiles: Profiles
    events: Events
    ratings: Ratings
    trust: Trust
    now: float = np.nan  # NaN: just after each student's last event

    def __len__(self) -> int:
        return len(self.row)

    def take(self, places: Ints) -> Students:
        if np.array_equal(places, np.arange(len(self))):
            return self
        tables = self.events.of(places), self.ratings.of(places), self.trust.of(places)
        return Students(self.row[places], self.profiles.take(places), *tables, self.now)

    def within(self, n_resources: int) -> Students:
        """Less what concerns resources from `n_resources` on, which were added since a model was fitted."""
        events, ratings = self.events, self.ratings
        return replace(
            self,
            events=events.take(events.resource < n_resources),
            ratings=ratings.take(ratings.resource < n_resources),
        )

    def touched(self, n_resources: int) -> csr_array:
        """Students × resources: 1 for what they have acted on or rated."""
        return _touched(self.events, self.ratings, (len(self), n_resources))


@dataclass(frozen=True)
class Dataset:
    catalogue: Catalogue
    profiles: Profiles
    events: Events
    ratings: Ratings
    trust: Trust
    groups: Memberships
    scale: tuple[float, float]  # the lowest and highest rating

    @property
    def n_users(self) -> int:
        return len(self.profiles.major)

    @property
    def n_resources(self) -> int:
        return len(self.catalogue.subject)

    def students(self, users: Ints, now: float = np.nan) -> Students:
        """NONE stands for a newcomer of whom nothing is known."""
        profiles = self.profiles.and_a_blank() if (users == NONE).any() else self.profiles
        tables = self.events.of(users), self.ratings.of(users), self.trust.of(users)
        return Students(users, profiles.take(users), *tables, now)

    def without(self, users: Bools) -> Dataset:
        """Less all that these users did. They keep their numbers, and still get lists."""
        if not users.any():
            return self
        events, ratings, trust = self.events, self.ratings, self.trust
        return replace(
            self,
            events=events.take(~users[events.user]),
            ratings=ratings.take(~users[ratings.user]),
            trust=trust.take(~users[trust.user]),
        )

    def touched(self) -> csr_array:
        """Users × resources: 1 for what they have acted on or rated."""
        return _touched(self.events, self.ratings, (self.n_users, self.n_resources))


def spans(starts: Ints, counts: Ints) -> Ints:
    """The ranges from each start to start + count, end to end."""
    return np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)


def _touched(events: Events, ratings: Ratings, shape: tuple[int, int]) -> csr_array:
    users = np.concatenate([events.user, ratings.user]).astype(np.int32)
    resources = np.concatenate([events.resource, ratings.resource]).astype(np.int32)
    touched = csr_array((np.ones(len(users), np.float32), (users, resources)), shape=shape)
    touched.data[:] = 1
    return touched
