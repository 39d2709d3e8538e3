"""What the models learn from. Users and resources are numbered from 0; NONE marks a missing one."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]

NONE = -1


class Action(IntEnum):
    VIEW = 0
    FAVOURITE = 1
    PLAN = 2
    COMPLETE = 3


@dataclass(frozen=True)
class Events:
    """Oldest first for each user. Times are seconds since 1970, NaN where unknown."""

    user: Ints
    resource: Ints
    action: Ints
    time: Floats


@dataclass(frozen=True)
class Ratings:
    """One row for each pair of user and resource, oldest first for each user."""

    user: Ints
    resource: Ints
    value: Floats
    time: Floats


@dataclass(frozen=True)
class Trust:
    user: Ints
    trusted: Ints
    weight: Floats


@dataclass(frozen=True)
class Memberships:
    """Who is in which study group."""

    group: Ints
    user: Ints


@dataclass(frozen=True)
class Catalogue:
    """One row a resource. `terms` counts its analysed words, hashed so that new text needs no vocabulary."""

    terms: csr_array
    subject: Ints
    type: Ints
    level: Ints
    language: Ints
    owner: Ints
    published: Floats


@dataclass(frozen=True)
class Profiles:
    """One row a user: what is known of them before they do anything."""

    major: Ints
    year: Floats
    joined: Floats
    subjects: csr_array  # users × subjects that they chose
    goals: csr_array  # users × terms of their written learning goals
    enrolled: csr_array  # users × resources of their courses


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
