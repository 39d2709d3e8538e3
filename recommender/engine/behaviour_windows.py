"""The features of `forest`: what a student did with a resource, and each overall, in windows of time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.engine.data import DAY, Action, Events, Floats, Ints
from recommender.engine.histories import run_starts

WINDOWS = (3, 7, 14, 30)  # days
HALF_LIVES = (3, 14, 45)
LONG_AGO = 120.0  # days; also the age of an event without a time


@dataclass(frozen=True)
class Pairs:
    """Each student and resource with an event, and what happened between them up to `now`."""

    user: Ints
    resource: Ints
    columns: dict[str, Floats]

    @classmethod
    def of(cls, events: Events, now: float, weights: tuple[float, ...]) -> Self:
        age = np.nan_to_num((now - events.time) / DAY, nan=LONG_AGO).clip(0)
        order = np.lexsort((age, events.user.astype(np.int64) << 32 | events.resource))
        events, age = events.take(order), age[order]
        begins = run_starts(events.user, events.resource)
        pair, starts = np.cumsum(begins) - 1, np.flatnonzero(begins)
        new_day, completed = run_starts(pair, age // 1), events.action == Action.COMPLETE
        completion_day = np.zeros(len(pair), bool)
        completion_day[completed] = run_starts(pair[completed], age[completed] // 1)

        def total(values: np.ndarray) -> Floats:
            return np.bincount(pair, values).astype(np.float32)

        columns = {action.name.lower(): total(events.action == action) for action in Action}
        columns |= {"days": total(new_day), "completion_days": total(completion_day)}
        columns |= {f"events_{days}": total(age < days) for days in WINDOWS}
        columns |= {f"days_{days}": total(new_day & (age < days)) for days in WINDOWS}
        for days in HALF_LIVES:
            decay = np.exp2(-age / days)
            columns[f"score_{days}"] = total(np.take(weights, events.action) * decay)
            columns[f"days_decayed_{days}"] = total(new_day * decay)
            columns[f"completion_decayed_{days}"] = total(completion_day * decay)
        since_completion = np.minimum.reduceat(np.where(completed, age, np.inf), starts)
        columns["events_since_completion"] = total(age < since_completion[pair])
        columns["since"] = age[starts].clip(max=LONG_AGO)
        columns["since_completion"] = since_completion.clip(max=LONG_AGO)
        columns["span"] = np.maximum.reduceat(age, starts) - age[starts]
        return cls(events.user[starts], events.resource[starts], columns)

    def take(self, rows: Ints) -> Pairs:
        return Pairs(
            self.user[rows], self.resource[rows], {name: c[rows] for name, c in self.columns.items()}
        )

    def summary(self, owner: Ints, size: int) -> Floats:
        """Students × features or resources × features, as `owner` is this table's `user` or `resource`."""

        def total(values: np.ndarray) -> Floats:
            return np.bincount(owner, values, size).astype(float)

        columns = self.columns
        touched, completed = np.bincount(owner, minlength=size), total(columns["complete"] > 0)
        days, lately = total(columns["days"]), total(columns["days_decayed_14"])
        features = [
            lately,
            total(columns["completion_decayed_45"]),
            total(columns["days_decayed_3"]) / (lately + 1),
            (completed + 0.5) / (touched + 8),
            (total(columns["completion_days"]) + 0.3) / (days + 10),
            (total(columns["completion_days"] > 1) + 0.2) / (completed + 3),
            (days + 3) / (touched + 2),
        ]
        return np.column_stack(features).astype(np.float32)

    def features(self, users: Floats, resources: Floats) -> Floats:
        """Pairs × features, given the `summary` of every user and of every resource."""
        own, shared = users[self.user], resources[self.resource]
        lately = self.columns["days_decayed_14"]
        # A tree cannot multiply: how often they come back, by how often such a day ends in completion.
        crossed = [
            lately / (own[:, 0] + 1),
            lately * own[:, 4],
            lately * shared[:, 4],
            lately * own[:, 4] * shared[:, 4],
        ]
        return np.column_stack([*self.columns.values(), own, shared, *crossed]).astype(np.float32)
