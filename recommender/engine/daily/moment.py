"""What a signal is, and what it is asked about."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.content import Content
from recommender.engine.data import DAY, Action, Bools, Floats, Ints, Students
from recommender.engine.histories import Histories
from recommender.engine.model import Cause, Reason
from recommender.engine.sparse import entries, unit_rows

Features = dict[str, Floats]  # each students × candidates, or broadcast to that
Reasons = list[Reason | None]
MEMORY = 0.7


@dataclass(frozen=True)
class Moment:
    """A batch of students just before a visit."""

    students: Students
    content: Content

    @property
    def n_resources(self) -> int:
        return self.content.n_resources

    @cached_property
    def histories(self) -> Histories:
        return Histories.of(self.students)

    @cached_property
    def time(self) -> Floats:
        """For each student, how far trends may be read. Unless told the present, up to their last event."""
        seen = self.histories.last_seen
        known = seen if np.isnan(self.students.now) else np.full(len(seen), self.students.now)
        return np.where(known >= 0, known, np.inf)

    def weights(self, view: str, width: int) -> csr_array:
        """Students × the first `width` resources: one way of weighing each history."""
        if (view, width) not in self._weights:
            weights = self.histories.matrix(self._weigh(view), width)
            self._weights[view, width] = unit_rows(weights, 2 if view in ("all", "valued") else 1)
        return self._weights[view, width]

    @cached_property
    def _weights(self) -> dict[tuple[str, int], csr_array]:
        return {}

    def _weigh(self, view: str) -> Floats:
        history = self.histories
        match view:
            case "last":
                return 1.0 * (history.back == 0)
            case "first":
                return 1.0 * (history.place == 0)
            case "before":
                return 1.0 * (history.back == 1)
            case "recent":
                return np.where(history.back < 20, MEMORY**history.back, 0)
            case "long":
                return np.where(history.back < 40, 0.92**history.back, 0)
            case "visit":
                return 1.0 * (history.latest // DAY == history.last_seen[history.user] // DAY)
            case "valued":
                rated = history.total(history.rating > 0)
                usual = history.total(np.nan_to_num(history.rating)) / rated.clip(1)
                return (history.action > Action.VIEW) + np.nan_to_num(history.rating - usual[history.user])
        return np.ones(len(history.user))


@dataclass(frozen=True)
class Reading:
    """What a signal makes of a moment.

    `describe` gives the features of students × candidates. `explain` gives, for pairs of a place in the batch
    and a resource, what the signal has seen in favour of that resource, if anything. Each of the `proposals` is
    a say in the short list, and scores for students × resources: sparse, or else a row at a time.
    """

    describe: Callable[[Ints], Features]
    explain: Callable[[Ints, Ints], Reasons]
    proposals: tuple[tuple[float, csr_array | Iterable[Floats]], ...] = ()


@dataclass(frozen=True)
class Signal(ABC):
    @abstractmethod
    def read(self, moment: Moment) -> Reading: ...


def where(evidence: Bools, cause: Cause) -> Reasons:
    reason = Reason(cause)
    return [reason if seen else None for seen in evidence.tolist()]


def one_by_one(explain: Callable[[Ints, Ints], Reasons]) -> Callable[[Ints, Ints], Reasons]:
    """For what can explain only a batch of one. The pairs come student by student."""
    return lambda places, resources: [
        reason for place in np.unique(places) for reason in explain(place[None], resources[places == place])
    ]


def at(scores: Floats | csr_array, resources: Ints, places: Ints | None = None) -> Floats:
    """The scores of each student's row of `resources`, or of pairs of a place in the batch and a resource."""
    rows = np.arange(len(resources))[:, None] if places is None else places
    return entries(scores, rows, resources) if isinstance(scores, csr_array) else scores[rows, resources]


def strength(name: str, values: Floats, unit: float) -> Features:
    """A score on a logarithmic scale from `unit` up, and as a share of the best candidate's."""
    best = np.abs(values).max(axis=1, keepdims=True, initial=unit)
    return {name: np.arcsinh(values / unit), f"{name}_share": values / best}
