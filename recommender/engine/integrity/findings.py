"""What the screen finds, in the detail that a moderator needs."""

from dataclasses import dataclass
from enum import StrEnum

from recommender.engine.data import Bools, Floats

DISCOUNTED_FROM = 0.5


class Push(StrEnum):
    UP = "up"  # top marks
    DOWN = "down"  # bottom marks
    FAVOURITES = "favourites"  # favourites, plans or completions
    VIEWS = "views"


class Sign(StrEnum):
    """Each comment says what `Evidence.value` and `Evidence.usual` hold."""

    # An honest class shows none of these.
    ODD_PROFILES = "odd_profiles"  # the share whose other activity looks generated; that of all accounts
    DISAGREEMENT = "disagreement"  # their mean rating of the targets; that of everyone else
    UNOPENED = "unopened"  # the share who rated or saved it without opening it; the portal's share
    REPEATS = "repeats"  # the share who opened it again and again in one day; the portal's share
    # An honest class may show all of these.
    SEVERAL_TARGETS = "several_targets"  # the number of targets; 1
    THROWAWAY = "throwaway"  # the share who did next to nothing else; that of all accounts
    NEW_ACCOUNTS = "new_accounts"  # the share whose account was under a week old; the portal's share
    BURST = "burst"  # the share who acted in the ring's busiest week; that of others who used the resource


@dataclass(frozen=True)
class Evidence:
    sign: Sign
    value: float
    usual: float


@dataclass(frozen=True)
class Target:
    resource: int
    push: Push


@dataclass(frozen=True)
class Ring:
    members: tuple[int, ...]
    targets: tuple[Target, ...]
    evidence: tuple[Evidence, ...]  # the weightiest first
    suspicion: float
    start: float  # of what the members did to the targets; NaN where there are no times
    end: float

    @property
    def discounted(self) -> bool:
        """If not, the ring is only put before a moderator."""
        return self.suspicion >= DISCOUNTED_FROM


@dataclass(frozen=True)
class Screening:
    suspicion: Floats  # from 0 to 1 for each user
    rings: tuple[Ring, ...]  # the most suspicious first; no user is in two

    @property
    def discounted(self) -> Bools:
        return self.suspicion >= DISCOUNTED_FROM
