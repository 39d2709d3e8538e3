"""Hidden visits: what the ranker learns from, and what every run is measured on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.blocks import blocks
from recommender.engine.data import DAY, NONE, Activity, Bools, Dataset, Floats, Ints, Students, spans
from recommender.engine.histories import Histories, clocks
from recommender.engine.sparse import matrix

PAGE = 10
DISCOUNTS = 1 / np.log2(np.arange(PAGE) + 2)
MOST_VISITS = 40_000
MOST_CELLS = 1_000_000_000  # visits × resources, to which the cost of short lists is proportional
MOST_EACH = 8
MOST_FOLDS = 5
ROWS_FOR_ALL_FOLDS = 2_000_000  # each fold fits the signals again, so a larger portal gets fewer


@dataclass(frozen=True)
class Visits(Activity):
    start: Floats  # the day's beginning, by `clocks`
    opened: csr_array  # visits × resources: what was new to the student that day


@dataclass(frozen=True)
class Clock(Activity):
    time: Floats


def batches(n_students: int, n_resources: int) -> Iterator[Ints]:
    """Short, since several signals each hold a students × resources array."""
    return blocks(n_students, max(n_resources * 3 // 2, 40_000))


def folds(data: Dataset, random: np.random.Generator) -> list[Visits]:
    """Disjoint sets of students, each with their last few visits. A student's first visit is never hidden."""
    history = Histories.of(data)
    first_rows = np.flatnonzero(history.begins_visit)
    user, sizes = history.user[first_rows], np.diff(first_rows, append=len(history.user))
    counts = np.bincount(user, minlength=data.n_users)
    returning = random.permutation(np.flatnonzero(counts > 1))
    most = min(MOST_VISITS, MOST_CELLS // max(data.n_resources, 1))
    n_folds = int(np.clip(ROWS_FOR_ALL_FOLDS // max(len(history.user), 1), 1, MOST_FOLDS))
    groups = [g[: most // n_folds] for g in np.array_split(returning, max(n_folds, 3))[:n_folds] if len(g)]
    each = np.clip(most // max(sum(map(len, groups)), 1), 1, MOST_EACH)
    result = []
    for group in groups:
        hidden = np.minimum(counts[group] - 1, each)
        chosen = spans(np.cumsum(counts)[group] - hidden, hidden)
        rows, visit = (
            spans(first_rows[chosen], sizes[chosen]),
            np.repeat(np.arange(len(chosen)), sizes[chosen]),
        )
        opened = matrix(1, visit, history.resource[rows], (len(chosen), data.n_resources))
        result.append(Visits(user[chosen], history.day[first_rows[chosen]] * DAY, opened))
    return result


def before(data: Dataset, visits: Visits) -> Dataset:
    """The data less all that each of these students did from their first hidden visit on."""
    cut = np.full(data.n_users, np.inf)
    np.minimum.at(cut, visits.user, visits.start)
    events, ratings = clocks(data.events, data.ratings)
    return replace(
        data,
        events=data.events.take(events < cut[data.events.user]),
        ratings=data.ratings.take(ratings < cut[data.ratings.user]),
    )


def replay(data: Dataset, visits: Visits) -> Iterator[tuple[Ints, Students, Bools]]:
    """In blocks: which visits, their students just before, and what each could have been shown."""
    times = clocks(data.events, data.ratings)
    tables = [Clock(table.user, time) for table, time in zip((data.events, data.ratings), times, strict=True)]
    # An import publishes resources long after the events that it brings.
    available = np.nan_to_num(data.catalogue.published, nan=-np.inf)
    for resource, time in zip((data.events.resource, data.ratings.resource), times, strict=True):
        np.minimum.at(available, resource, np.where(time < 0, -np.inf, time))
    for places in batches(len(visits), data.n_resources):
        users, start = visits.user[places], visits.start[places]
        students = data.students(users)
        events, ratings = (clock.time < start[clock.user] for clock in (table.of(users) for table in tables))
        students = replace(
            students, events=students.events.take(events), ratings=students.ratings.take(ratings)
        )
        allowed = available < start[:, None] + DAY
        allowed[students.touched(data.n_resources).nonzero()] = False
        yield places, students, allowed


def found(visits: Visits, lists: Ints) -> Bools:
    """Whether each listed resource was opened at that visit."""
    rows, columns = np.nonzero(lists != NONE)
    hits = np.zeros(lists.shape, bool)
    if len(rows):
        hits[rows, columns] = visits.opened[rows, lists[rows, columns]] > 0
    return hits


def ndcg(visits: Visits, lists: Ints) -> Floats:
    """For each visit, Σ 1 / log₂(place + 1) over the first ten that were opened, against its most."""
    hits = found(visits, lists[:, :PAGE])
    best = np.cumsum(DISCOUNTS)[np.diff(visits.opened.indptr).clip(1, PAGE) - 1]
    return hits @ DISCOUNTS[: hits.shape[1]] / best
