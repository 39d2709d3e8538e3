"""What a run measured on visits that it had not seen."""

from dataclasses import dataclass

from recommender.engine.daily.visits import Visits
from recommender.engine.data import Floats


@dataclass(frozen=True)
class Contribution:
    """`gain` is the nDCG@10 that the linear ranker loses without the signal; None if not measured."""

    signal: str
    kept: bool
    gain: float | None


@dataclass(frozen=True)
class Figures:
    """Means over the held-out visits, for the first ten as served."""

    ndcg: float
    hit: float  # the share of visits at which something listed was opened
    short_list_hit: float  # the same for all the candidates
    popular_ndcg: float


@dataclass(frozen=True)
class Report:
    figures: Figures | None  # None while too few students have come back for a second visit
    contributions: tuple[Contribution, ...]
    learnt_from: int  # visits
    held_out: Visits
    ndcg: Floats  # of each held-out visit
