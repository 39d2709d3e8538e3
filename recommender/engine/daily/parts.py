"""The signals that a run fits before it learns anything. None needs another, so workers can share them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.engine.adam import one_thread
from recommender.engine.daily.signals import Signals, applicable_methods, cheap_signals, method_signals
from recommender.engine.daily.visits import Visits, before, folds
from recommender.engine.data import Dataset
from recommender.engine.model import Settings

WHOLE = "whole"
LEAST_FOR_TRIAL = 200  # visits in the first fold


@dataclass(frozen=True)
class Parts:
    """A part is a method that is on trial, or the cheap signals for a fold ("0", "1", …) or for the WHOLE."""

    data: Dataset
    settings: Settings
    without: Collection[str]
    hidden: list[Visits]
    random: np.random.Generator  # as it was left by choosing the folds

    @classmethod
    def of(cls, data: Dataset, settings: Settings, without: Collection[str] = ()) -> Self:
        random = np.random.default_rng(settings.seed)
        return cls(data, settings, without, folds(data, random), random)

    @property
    def methods(self) -> list[str]:
        return [name for name in applicable_methods(self.data) if name not in self.without]

    @property
    def on_trial(self) -> list[str]:
        return self.methods if self.hidden and len(self.hidden[0]) >= LEAST_FOR_TRIAL else []

    @property
    def names(self) -> list[str]:
        """The slowest first, so that several workers finish together."""
        return [*self.on_trial[:1], WHOLE, *map(str, range(len(self.hidden))), *self.on_trial[1:]]

    def fit(self, name: str) -> Signals:
        with one_thread():
            if name in self.methods:
                return method_signals([name], before(self.data, self.hidden[0]), self.data, self.settings, {})
            known = self.data if name == WHOLE else before(self.data, self.hidden[int(name)])
            signals = cheap_signals(known, self.data)
        return {name: signal for name, signal in signals.items() if name not in self.without}
