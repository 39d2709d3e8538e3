"""Why each listed resource is there: the signals without which its score would fall the most."""

from collections import defaultdict

import numpy as np

from recommender.engine.daily.moment import Moment
from recommender.engine.daily.ranker import Ranker
from recommender.engine.daily.signals import STATED, Signals
from recommender.engine.data import Floats, Ints
from recommender.engine.model import Cause, Reason

MOST_REASONS = 3
LEAST_SHARE = 0.1  # of the strongest signal's lift; a weaker one is no cause worth naming


def lifts(signals: Signals, names: list[str], ranker: Ranker, features: Floats, places: Ints) -> Floats:
    """For some places on a short list × signals: the fall in score if the signal were silent.

    A silent signal says what it says of the median candidate, or nothing at all if it is the student's own
    word, which may well be true of every candidate.
    """
    plain, listed = np.median(features, axis=0) * ~np.isin(names, STATED), features[places]
    owners = np.array([name.split(".")[0] for name in names])
    silenced = owners == np.array(list(signals))[:, None]
    return ranker.score(listed)[:, None] - ranker.score(np.where(silenced, plain, listed[:, None]))


def explain(signals: Signals, moment: Moment, resources: Ints, lift: Floats) -> list[tuple[Reason, ...]]:
    """For one student, each resource's causes, the main one first.

    Signals that give the same cause add up, and the strongest of them names the earlier resource.
    """
    matters = lift > LEAST_SHARE * lift.max(axis=1, keepdims=True, initial=0)
    named: list[list[tuple[float, Reason]]] = [[] for _ in resources]
    for column, signal in enumerate(signals.values()):
        if len(rows := np.flatnonzero(matters[:, column])):
            for row, reason in zip(rows, signal.reasons(moment, resources[rows]), strict=True):
                if reason:
                    named[row].append((lift[row, column], reason))
    return [_strongest(reasons) for reasons in named]


def _strongest(reasons: list[tuple[float, Reason]]) -> tuple[Reason, ...]:
    totals, examples = defaultdict[Cause, float](float), dict[Cause, Reason]()
    for lift, reason in sorted(reasons, key=lambda pair: -pair[0]):
        totals[reason.cause] += lift
        examples.setdefault(reason.cause, reason)
    return tuple(examples[cause] for cause in sorted(totals, key=lambda cause: -totals[cause])[:MOST_REASONS])
