"""Marks: each way in which an account can push a resource, and what is notable about each such act."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.data import DAY, Action, Activity, Bools, Dataset, Events, Floats, Ints, Ratings
from recommender.engine.integrity.findings import Push, Target

PUSHES = tuple(Push)
EXTREME = 1 / 8  # of the scale's range, at either end
REPEATED_FROM = 15  # times in one day
NEW_FOR = 7 * DAY


@dataclass(frozen=True)
class Acts(Activity):
    """One row for each user and mark, in order of mark. A mark is 4 · resource + the number of its Push."""

    mark: Ints
    time: Floats  # of the first such act
    unopened: Bools
    repeated: Bools
    new: Bools

    def on(self, mark: int) -> Acts:
        return self.take(slice(*np.searchsorted(self.mark, [mark, mark + 1])))


def target(mark: int) -> Target:
    return Target(int(mark) // len(PUSHES), PUSHES[mark % len(PUSHES)])


def acts(data: Dataset) -> Acts:
    events, ratings = data.events, data.ratings
    low, high = data.scale
    reach = EXTREME * (high - low)
    up, down = ratings.take(ratings.value > high - reach), ratings.take(ratings.value < low + reach)
    viewed = events.action == Action.VIEW
    # In the order of Push.
    tables: tuple[Events | Ratings, ...] = up, down, events.take(~viewed), events.take(viewed)
    mark = np.concatenate(
        [len(PUSHES) * table.resource.astype(int) + push for push, table in enumerate(tables)]
    )
    keys = mark * data.n_users + np.concatenate([table.user for table in tables])
    time = np.concatenate([table.time for table in tables])
    order = np.argsort(keys, kind="stable")  # so that each user's acts stay oldest first
    keys, time = keys[order], time[order]
    first = np.flatnonzero(np.diff(keys, prepend=-1))
    mark, user = np.divmod(keys[first], max(data.n_users, 1))
    views = len(PUSHES) * (mark // len(PUSHES)) + PUSHES.index(Push.VIEWS)
    unopened = ~np.isin(views * data.n_users + user, keys[first])
    new = time[first] - _joined(data)[user] < NEW_FOR
    return Acts(user, mark, time[first], unopened, np.isin(keys[first], _repeated(keys, time)), new)


def _repeated(keys: Ints, time: Floats) -> Ints:
    """The keys that stand REPEATED_FROM times within a day. Without times, twice as often in all."""
    found = []
    for run, timed in ((REPEATED_FROM, True), (2 * REPEATED_FROM, False)):
        same = np.flatnonzero(keys[run - 1 :] == keys[: max(len(keys) - run + 1, 0)])
        gap = time[same + run - 1] - time[same]
        found.append(keys[same[gap < DAY if timed else np.isnan(gap)]])
    return np.concatenate(found)


def _joined(data: Dataset) -> Floats:
    """An imported account is older than its date of joining says, so its first act counts too."""
    joined = data.profiles.joined.astype(float)
    for table in (data.events, data.ratings):
        np.fmin.at(joined, table.user, table.time)
    return joined
