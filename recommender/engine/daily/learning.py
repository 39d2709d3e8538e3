"""A run: hide visits, try the costly signals, learn the ranker, and measure it on held-out visits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.adam import Weights
from recommender.engine.blocks import blocks, top_k
from recommender.engine.content import Content
from recommender.engine.daily.fitting import Linear, fit_linear, fit_network, scores
from recommender.engine.daily.lessons import Lessons
from recommender.engine.daily.parts import WHOLE, Parts
from recommender.engine.daily.ranker import Ranker
from recommender.engine.daily.report import Contribution, Figures, Report
from recommender.engine.daily.signals import Signals, method_signals, prior_weights
from recommender.engine.daily.variety import arrange
from recommender.engine.daily.visits import PAGE, Visits, before, found, ndcg
from recommender.engine.data import Floats, Ints

LEAST_VISITS = 20  # to learn anything
LEAST_FOR_NETWORKS = 2500
TRIAL_VISITS = 2500
WORTH_ITS_COST = 0.005  # the least fall in loss for each visit, for which a method is kept
PARTS = 5
VISITS_FOR_ALL_PARTS = 100_000
MOST_HELD_OUT = 5000


@dataclass(frozen=True)
class Member:
    """A ranker learnt from all but one part of the students, and the visits of that part."""

    held_out: Ints
    linear: Linear
    network: Weights | None


def learn(
    parts: Parts, content: Content, ahead: Mapping[str, Signals]
) -> tuple[Signals, Ranker | None, Report]:
    """`ahead` holds any of the parts that were fitted elsewhere."""
    data, settings, hidden, methods = parts.data, parts.settings, parts.hidden, parts.methods

    def part(name: str) -> Signals:
        return ahead[name] if name in ahead else parts.fit(name)

    if sum(map(len, hidden)) < LEAST_VISITS:
        signals = part(WHOLE)
        unmeasured = tuple(Contribution(name, name in signals, None) for name in [*signals, *methods])
        nothing = Visits(np.zeros(0, int), np.zeros(0), csr_array((0, data.n_resources)))
        return signals, None, Report(None, unmeasured, 0, nothing, np.zeros(0))

    first, refused = part("0"), dict[str, float | None].fromkeys(methods)
    if parts.on_trial:
        first = first | {name: part(name)[name] for name in methods}
        refused = _trial(Lessons.of(data, content, [hidden[0].take(slice(TRIAL_VISITS))], [first]), methods)
        first = {name: signal for name, signal in first.items() if name not in refused}
    kept = [name for name in methods if name not in refused]

    def each_folds_signals() -> Iterator[Signals]:
        yield first
        for number, fold in enumerate(hidden[1:], 1):
            yield part(str(number)) | method_signals(kept, before(data, fold), data, settings, {})

    lessons = Lessons.of(data, content, hidden, each_folds_signals())
    ranker, members = _fit_ranker(lessons, parts.random)
    report = _report(lessons, content, members, list(first), refused)
    del lessons  # its features are most of a run's memory
    return part(WHOLE) | method_signals(kept, data, data, settings, first), ranker, report


def _trial(lessons: Lessons, methods: list[str]) -> dict[str, float | None]:
    """The methods that do not earn their cost, each with its gain.

    The weakest goes first, since two that say the same would each look needless beside the other. Chance
    alone lowers the loss by a half for each feature; three times that is asked on top.
    """
    rows = np.arange(len(lessons.visits))
    whole = fit_linear(lessons.examples, lessons.useful(rows), lessons.prior, lessons.prior)
    needed = WORTH_ITS_COST * lessons.examples.target.sum()
    gone, left, refused = np.zeros(0, int), list(methods), dict[str, float | None]()
    while left:
        rise = whole.without(gone)[1]
        columns = {name: lessons.columns_of(name) for name in left}
        surplus = {
            name: whole.without(np.append(gone, c))[1] - rise - 1.5 * len(c) for name, c in columns.items()
        }
        weakest = min(surplus, key=surplus.__getitem__)
        if surplus[weakest] > needed:
            break
        refused[weakest] = float(_gains(lessons, rows, whole, [weakest]).mean())
        gone = np.append(gone, columns[weakest])
        left.remove(weakest)
    return refused


def _fit_ranker(lessons: Lessons, random: np.random.Generator) -> tuple[Ranker, list[Member]]:
    examples, users, prior = lessons.examples, lessons.visits.user, lessons.prior
    everything = np.arange(len(users))
    whole = fit_linear(examples, lessons.useful(everything), prior, prior)
    n_parts = max(PARTS, len(users) // MOST_HELD_OUT)
    part = random.permutation(users.max() + 1)[users] % n_parts
    members = []
    for number in np.unique(part)[: np.clip(VISITS_FOR_ALL_PARTS // len(users), 1, PARTS)]:
        held_out, train = everything[part == number], lessons.useful(everything[part != number])
        linear, network = fit_linear(examples, train, prior, whole.weights), None
        if len(train) >= LEAST_FOR_NETWORKS:
            network = fit_network(examples, train, lessons.useful(held_out), linear.weights, random)
        members.append(Member(held_out, linear, network))
    weights = prior_weights(lessons.names)
    weights[lessons.columns] = (
        np.mean([member.linear.weights for member in members], axis=0) / lessons.deviation
    )
    networks = tuple(member.network for member in members if member.network)
    return Ranker(weights, lessons.columns, lessons.mean, lessons.deviation, networks), members


def _gains(lessons: Lessons, rows: Ints, linear: Linear, signals: list[str]) -> Floats:
    """Visits × signals: the nDCG that the linear ranker loses without each."""
    others = (linear.without(lessons.columns_of(name))[0] for name in signals)
    weights = np.array([linear.weights, *others], np.float32)
    parts = []
    for block in blocks(len(rows), lessons.examples.standard[0].size):
        batch, visits = lessons.examples.take(rows[block]), lessons.visits.take(rows[block])
        logits = weights @ batch.standard.astype(np.float32).transpose(0, 2, 1) + batch.offset[:, None]
        lists = (
            np.take_along_axis(lessons.resources[rows[block]], top_k(x, min(PAGE, x.shape[1])), 1)
            for x in logits.transpose(1, 0, 2)
        )
        parts.append(np.column_stack([ndcg(visits, listed) for listed in lists]))
    table = np.concatenate(parts)
    return table[:, :1] - table[:, 1:]


def _report(
    lessons: Lessons,
    content: Content,
    members: list[Member],
    kept: list[str],
    refused: dict[str, float | None],
) -> Report:
    lists, gains, chosen = [], [], []
    for member in members:
        rows = member.held_out[: MOST_HELD_OUT // len(members)]
        logits = scores(lessons.examples, rows, member.linear.weights, member.network)
        lists.append(arrange(content, lessons.resources[rows], logits, PAGE))
        gains.append(_gains(lessons, rows, member.linear, kept))
        chosen.append(rows)
    rows = np.concatenate(chosen)
    visits = lessons.visits.take(rows)
    quality = ndcg(visits, np.concatenate(lists))
    figures = Figures(
        ndcg=float(quality.mean()),
        hit=float((quality > 0).mean()),
        short_list_hit=float(found(visits, lessons.resources[rows]).any(axis=1).mean()),
        popular_ndcg=float(lessons.popular_ndcg[rows].mean()),
    )
    contributions = [
        Contribution(name, True, gain if len(lessons.columns_of(name)) else None)
        for name, gain in zip(kept, np.concatenate(gains).mean(axis=0).tolist(), strict=True)
    ]
    contributions += [Contribution(name, False, gain) for name, gain in refused.items()]
    return Report(figures, tuple(contributions), len(lessons.visits), visits, quality)
