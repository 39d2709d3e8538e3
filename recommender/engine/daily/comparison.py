"""Whether a new run may replace the live one."""

from dataclasses import dataclass, replace

import numpy as np

from recommender.engine.daily.model import Daily
from recommender.engine.daily.visits import PAGE, ndcg, replay
from recommender.engine.data import NONE, Dataset, Ints, Students
from recommender.engine.sparse import matrix, row_numbers

LEAST_VISITS = 20
CHANCE = 1.64  # standard errors: an equally good run is refused one time in twenty


@dataclass(frozen=True)
class Comparison:
    visits: int  # that neither run had seen
    new_ndcg: float | None
    live_ndcg: float | None
    no_worse: bool  # also where there are too few visits to tell


def compare(new: Daily, live: Daily, data: Dataset, live_users: Ints, live_resources: Ints) -> Comparison:
    """On the visits that the new run held out and that came after all the live run learnt from.

    `data` is what the new run was fitted to. `live_users` and `live_resources` give the live run's number,
    or NONE, for each of its users and resources.
    """
    unseen = np.flatnonzero(new.report.held_out.start > max(live.known_until, 0))
    if not len(unseen):
        return Comparison(0, None, None, no_worse=True)
    visits, numbers = new.report.held_out.take(unseen), live_resources.copy()
    added = np.flatnonzero(numbers == NONE)
    numbers[added] = live.n_resources + np.arange(len(added))
    live = live.with_uploads(data.catalogue.take(added))
    # The new run's figures are without the place for new uploads.
    live = replace(live, unproven=np.zeros(live.n_resources))
    original = np.full(live.n_resources + 1, NONE)
    original[numbers] = np.arange(data.n_resources)
    lists = []
    for _, students, allowed in replay(data, visits):
        open_to = np.zeros((len(students), live.n_resources), bool)
        open_to[:, numbers] = allowed
        students = _renumbered(students, live_users, numbers, live.n_resources)
        lists.append(original[live.rank(students, PAGE, open_to)])
    theirs, ours = ndcg(visits, np.vstack(lists)), new.report.ndcg[unseen]
    error = (ours - theirs).std() / np.sqrt(len(visits))
    no_worse = len(visits) < LEAST_VISITS or ours.mean() >= theirs.mean() - CHANCE * error
    return Comparison(len(visits), float(ours.mean()), float(theirs.mean()), bool(no_worse))


def _renumbered(students: Students, users: Ints, resources: Ints, n_resources: int) -> Students:
    enrolled, trust = students.profiles.enrolled, students.trust.take(users[students.trust.trusted] != NONE)
    enrolled = matrix(
        enrolled.data, row_numbers(enrolled), resources[enrolled.indices], (len(students), n_resources)
    )
    return Students(
        users[students.row],
        replace(students.profiles, enrolled=enrolled),
        replace(students.events, resource=resources[students.events.resource]),
        replace(students.ratings, resource=resources[students.ratings.resource]),
        replace(trust, trusted=users[trust.trusted]),
    )
