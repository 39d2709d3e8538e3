"""Comparing the models on a time-ordered split: students' last visits are hidden, and all resources ranked."""

import random
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from recommender.engine.blocks import blocks
from recommender.engine.daily.visits import PAGE, Visits, before, found, ndcg
from recommender.engine.data import DAY, NONE, Dataset, Floats, Ints, Ratings, Students
from recommender.engine.histories import Histories, clocks
from recommender.engine.lists import recommend
from recommender.engine.model import EngineError, Model, RatingModel, Settings
from recommender.engine.registry import MODELS, model_class
from recommender.engine.sparse import matrix
from recommender.engine.training import screened, train

BASELINE = "popular"
MOST_STUDENTS = 5000


@dataclass(frozen=True)
class Result:
    """The figures on lists are for the first ten, averaged over students."""

    model: str
    ndcg: float
    precision: float
    recall: float
    f1: float  # of the two averages
    auc: float  # the chance that a hidden resource scores above another that the student had not touched
    catalogue_coverage: float  # the share of resources that are in anyone's list
    mae: float | None  # None for a model that estimates no ratings, and where none were hidden
    rmse: float | None
    rating_coverage: float | None  # the share of hidden ratings where it knew more than of a new upload
    seconds: float  # to train
    megabytes: float  # the most that training held at once, beyond the data


@dataclass(frozen=True)
class Evaluation:
    users: int
    resources: int
    students_tested: int
    hidden_resources: int
    hidden_ratings: int
    results: tuple[Result, ...]  # the baseline first


@dataclass(frozen=True)
class Split:
    known: Dataset
    visits: Visits
    ratings: Ratings  # those hidden; `user` is a place in `visits`


def evaluate(
    data: Dataset,
    names: Iterable[str] = MODELS,
    settings: Settings | None = None,
    progress: Callable[[list[str]], Iterable[str]] = iter,
) -> Evaluation:
    """The baseline is always included. `progress` wraps the list of names, as a progress bar does."""
    kinds = {name: model_class(name) for name in (BASELINE, *names)}
    settings = replace(settings or Settings(), now=np.nan)
    split = last_visits(data, settings.seed)
    settings = screened(split.known, settings)
    students, results = split.known.students(split.visits.user), []
    for name in progress(list(kinds)):
        with _costs() as costs:
            model = train(name, split.known, settings)
        lists = _list_figures(model, students, split.visits)
        results.append(Result(name, *lists, *_rating_figures(model, students, split.ratings), *costs))
    hidden = len(split.visits), split.visits.opened.nnz, len(split.ratings)
    return Evaluation(data.n_users, data.n_resources, *hidden, tuple(results))


def last_visits(data: Dataset, seed: int) -> Split:
    """Hide the last day on which a student opened something new, and all that they did after it.

    Without times, that is their last new resource. Only students with an earlier such day are tested.
    """
    history = Histories.of(data)
    active = np.concatenate([data.events.user, data.ratings.user])
    by_appearance = active[np.sort(np.unique(active, return_index=True)[1])]
    returning = by_appearance[history.total(history.begins_visit)[by_appearance] > 1].tolist()
    if not returning:
        raise EngineError(
            "There is nothing to test on yet: nobody has opened new resources on two different days."
        )
    users = np.array(random.Random(seed).sample(returning, min(MOST_STUDENTS, len(returning))))
    days = history.day[(history.starts + history.lengths - 1)[users]]
    place = np.full(data.n_users, NONE)
    place[users] = np.arange(len(users))
    last = (place[history.user] != NONE) & (history.day == days[place[history.user]])
    opened = matrix(1, place[history.user[last]], history.resource[last], (len(users), data.n_resources))
    visits = Visits(users, days * DAY, opened)
    later = clocks(data.events, data.ratings)[1] >= visits.start[place[data.ratings.user]]
    return Split(before(data, visits), visits, data.ratings.take(later).of(users))


def auc(scores: Floats, wanted: Ints, others: Ints) -> float:
    """The share of pairs of a wanted and another resource that are in the right order; a tie counts half."""
    ordered = np.sort(scores[others])
    below, not_above = (np.searchsorted(ordered, scores[wanted], side) for side in ("left", "right"))
    return float((below + not_above).mean() / 2 / len(others)) if len(others) else 0.5


def _list_figures(
    model: Model, students: Students, visits: Visits
) -> tuple[float, float, float, float, float, float]:
    lists = recommend(model, students, PAGE)
    hits = found(visits, lists).sum(axis=1)
    precision, recall = float(hits.mean() / PAGE), float((hits / np.diff(visits.opened.indptr)).mean())
    areas = []
    for places in blocks(len(students), 4 * model.n_resources):
        batch = students.take(places)
        fresh, wanted = batch.touched(model.n_resources).toarray() == 0, visits.opened[places].toarray() > 0
        for scores, good, bad in zip(model.score(batch, fresh), wanted, fresh & ~wanted, strict=True):
            areas.append(auc(scores, np.flatnonzero(good), np.flatnonzero(bad)))
    f1 = 2 * precision * recall / (precision + recall or 1)
    coverage = len(np.unique(lists[lists != NONE])) / model.n_resources
    return float(ndcg(visits, lists).mean()), precision, recall, f1, float(np.mean(areas)), coverage


def _rating_figures(
    model: Model, students: Students, hidden: Ratings
) -> tuple[float | None, float | None, float | None]:
    if not isinstance(model, RatingModel) or not len(hidden):
        return None, None, None
    estimates, blind = (
        model.estimate(students, hidden.user, resources)
        for resources in (hidden.resource, np.full(len(hidden), NONE))
    )
    errors = estimates - hidden.value
    return (
        float(np.abs(errors).mean()),
        float(np.sqrt((errors**2).mean())),
        float((estimates != blind).mean()),
    )


@contextmanager
def _costs() -> Iterator[list[float]]:
    """Afterwards the list holds the seconds taken and the peak of megabytes allocated."""
    costs: list[float] = []
    start = time.perf_counter()
    tracemalloc.start()
    try:
        yield costs
        costs += [time.perf_counter() - start, tracemalloc.get_traced_memory()[1] / 2**20]
    finally:
        tracemalloc.stop()
