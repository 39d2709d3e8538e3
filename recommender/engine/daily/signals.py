"""Every signal of the daily list, by name."""

from collections.abc import Collection

import numpy as np

from recommender.engine.daily import tables
from recommender.engine.daily.crowd import Cohort, Popularity, Quality, Timeline, Trend
from recommender.engine.daily.likeness import Habits, Stated, Subject, Text
from recommender.engine.daily.links import Links
from recommender.engine.daily.methods import Interest, Method
from recommender.engine.daily.moment import Signal
from recommender.engine.daily.peers import Peers
from recommender.engine.data import NONE, Dataset, Floats
from recommender.engine.gru.network import Design
from recommender.engine.gru.training import Schedule
from recommender.engine.histories import Histories
from recommender.engine.interest_gru import InterestGRU
from recommender.engine.model import Cause, Settings
from recommender.engine.registry import model_class

Signals = dict[str, Signal]

METHODS = ("interest-gru", "ahp-cf", "rough-cf", "trust-mf", "robust-mf")
NEED_RATINGS = ("trust-mf", "robust-mf")
LARGE = 300_000
# The GRU's design and schedule, for up to that many events and ratings.
GRUS = {
    20_000: (Design(32), Schedule(epochs=4, judged=0, rate=0.03)),
    LARGE: (Design(64), Schedule(epochs=4, judged=0, rate=0.015)),
    1_500_000: (Design(128), Schedule(epochs=5, judged=0, rate=0.005)),
    np.inf: (Design(64), Schedule(epochs=3, judged=0)),
}
GOING_ON = Schedule(epochs=2, judged=0, rate=0.002)

# The weights that serve newcomers and an empty portal, and from which learning starts.
PRIOR = {
    "co-use.all": 0.12,
    "co-use.all_share": 0.2,
    "walk.recent": 0.15,
    "walk.all": 0.05,
    "sequence.recent": 0.05,
    "sequence.recent_share": 0.2,
    "next.last": 0.03,
    "next.last_share": 0.1,
    "soon.recent": 0.12,
    "soon.last_share": 0.2,
    "onward.recent": 0.1,
    "onward.first": 0.05,
    "earlier.last": 0.04,
    "peers.path": 0.05,
    "peers.close": 0.03,
    "series.recent": 0.08,
    "text.recent": 0.6,
    "subject.recent": 0.3,
    "popularity.people": 0.1,
    "popularity.opening": 0.3,
    "trend.week": 0.1,
    "trend.month": 0.2,
    "cohort.major": 0.6,
    "cohort.year": 0.5,
    "quality.lead": 1.0,
    "course.fit": 1.5,
    "chosen.fit": 1.0,
    "goal.fit": 2.0,
}
# With no history to go by, what a student has said must outweigh what is popular.
NEWCOMER = PRIOR | {"popularity.people": 0.2, "course.fit": 4.0, "chosen.fit": 4.0, "goal.fit": 7.0}
# Nobody knows what these were at a past visit, and they are the student's to steer by: they are not learnt.
STEERING = ("chosen.fit", "goal.fit")
STATED = (*STEERING, "course.fit")


def cheap_signals(data: Dataset, whole: Dataset) -> Signals:
    """Fitted to `data`. Which ones apply is judged on `whole`, so that every part of it gets the same."""
    history, size, catalogue = Histories.of(data), data.n_resources, data.catalogue
    timed = not (np.isnan(whole.events.time).all() and np.isnan(whole.ratings.time).all())
    timeline, described = Timeline.of(history, size), catalogue.terms.nnz > 0
    kinds = {"type": catalogue.type, "level": catalogue.level, "language": catalogue.language}
    by_visit = {"visit": 0.0} if timed else {}
    varied = len(whole.ratings) or whole.events.action.min(initial=9) < whole.events.action.max(initial=0)
    by_value = {"valued": 0.0} if varied else {}
    used_with, follows = Cause.USED_WITH, Cause.FOLLOWS
    signals: Signals = {
        "co-use": Links(
            used_with, tables.co_use(history, size), {"all": 0.7, "recent": 0.3, "last": 0} | by_value
        ),
        "walk": Links(used_with, tables.walk(history, size), {"recent": 0.5, "all": 0.3} | by_visit),
        "sequence": Links(follows, tables.sequence(history, size), {"recent": 1.0}),
        "next": Links(follows, tables.steps(history, size, 1, forwards=True), {"last": 0.3, "before": 0}),
        "soon": Links(
            follows, tables.steps(history, size, 7, forwards=True), {"recent": 0.5, "last": 0, "all": 0}
        ),
        "onward": Links(follows, tables.onward(history, size), {"recent": 0.2, "first": 0}),
        "earlier": Links(
            used_with, tables.steps(history, size, 3, forwards=False), {"recent": 0.1, "last": 0}
        ),
        "peers": Peers.of(history, size),
        "popularity": Popularity.of(history, timeline, size, timed),
        "habits": Habits({name: np.append(c, [NONE]) for name, c in kinds.items() if len(np.unique(c)) > 1}),
        "course": Stated(Cause.COURSE),
        "chosen": Stated(Cause.SUBJECT),
        "goal": Stated(Cause.GOAL),
    }
    if timed:
        signals["return"] = Links(follows, tables.returns(history, size), {"visit": 0.2})
        signals["trend"] = Trend.of(history, timeline, size)
    if described or not size:
        signals |= {"text": Text(), "subject": Subject()}
    if described:  # the order of mere placeholders is that of the events, and says nothing
        series = tables.series(catalogue)
        signals["series"] = Links(Cause.SERIES, series, {"recent": 0.5, "last": 0})
        signals["beside"] = Links(Cause.BESIDE, series.T.tocsr(), {"recent": 0.2})
    if (cohort := Cohort.of(history, data)).counts:
        signals["cohort"] = cohort
    if len(whole.ratings):
        signals["quality"] = Quality.of(data)
    return signals


def applicable_methods(data: Dataset) -> list[str]:
    return [name for name in METHODS if len(data.ratings) or name not in NEED_RATINGS]


def method_signals(
    names: Collection[str], data: Dataset, whole: Dataset, settings: Settings, earlier: Signals
) -> Signals:
    """On a large portal, the GRU goes on from the one in `earlier`, which has seen most of the data."""
    signals: Signals = {}
    limit = min(limit for limit in GRUS if len(whole.events) + len(whole.ratings) <= limit)
    design, schedule = GRUS[limit]
    for name in names:
        start = earlier.get(name)
        if isinstance(start, Interest) and limit > LARGE:
            signals[name] = Interest(start.model.trained_on(data, settings, GOING_ON))
        elif name == "interest-gru":
            signals[name] = Interest(InterestGRU.fit(data, settings, schedule, design))
        else:
            signals[name] = Method(model_class(name).fit(data, settings))
    return signals


def prior_weights(names: list[str], weights: dict[str, float] = PRIOR) -> Floats:
    return np.array([weights.get(name, 0) for name in names], np.float32)
