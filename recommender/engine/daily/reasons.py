"""Why each listed resource is there: the signals without which its score would fall the most."""

from operator import itemgetter

import numpy as np

from recommender.engine.daily.candidates import ShortList
from recommender.engine.daily.ranker import Ranker
from recommender.engine.daily.signals import STATED
from recommender.engine.data import Floats, Ints
from recommender.engine.model import Cause, Reason

MOST_REASONS = 3
LEAST_SHARE = 0.1  # of the strongest signal's lift; a weaker one is no cause worth naming


def explain(short: ShortList, ranker: Ranker, places: Ints, resources: Ints) -> list[tuple[Reason, ...]]:
    """For pairs of a place in the batch and a resource on its short list: the causes, the main one first.

    Signals that give the same cause add up, and the strongest of them names the earlier resource.
    """
    lifts = _lifts(short, ranker, places, resources)
    matters = lifts > LEAST_SHARE * lifts.max(axis=1, keepdims=True, initial=0)
    named: list[list[tuple[float, Reason]]] = [[] for _ in resources]
    for column, reading in enumerate(short.readings.values()):
        if len(rows := np.flatnonzero(matters[:, column])):
            reasons = reading.explain(places[rows], resources[rows])
            for row, lift, reason in zip(rows.tolist(), lifts[rows, column].tolist(), reasons, strict=True):
                if reason:
                    named[row].append((lift, reason))
    return [_strongest(reasons) for reasons in named]


def _lifts(short: ShortList, ranker: Ranker, places: Ints, resources: Ints) -> Floats:
    """Pairs × signals: the fall in score if the signal were silent.

    A silent signal says what it says of the median candidate, or nothing at all if it is the student's own
    word, which may well be true of every candidate.
    """
    listed = short.features[places, (short.resources[places] == resources[:, None]).argmax(axis=1)]
    ordered, count = np.sort(short.features.transpose(0, 2, 1).copy()), short.features.shape[1]
    median = (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2
    plain = (median * [np.float32(name not in STATED) for name in short.names])[places]
    owners = [name.partition(".")[0] for name in short.names]
    spans = [slice(owners.index(name), owners.index(name) + owners.count(name)) for name in short.readings]
    return ranker.falls(listed, plain, spans)


def _strongest(reasons: list[tuple[float, Reason]]) -> tuple[Reason, ...]:
    totals: dict[Cause, float] = {}
    examples: dict[Cause, Reason] = {}
    for lift, reason in sorted(reasons, key=itemgetter(0), reverse=True):
        totals[reason.cause] = totals.get(reason.cause, 0) + lift
        examples.setdefault(reason.cause, reason)
    return tuple(
        examples[cause] for cause in sorted(totals, key=totals.__getitem__, reverse=True)[:MOST_REASONS]
    )
