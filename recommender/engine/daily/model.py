"""`daily`: the list that students get."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.adam import one_thread
from recommender.engine.content import Content
from recommender.engine.daily.candidates import LENGTH, ShortList, short_list
from recommender.engine.daily.learning import learn
from recommender.engine.daily.moment import Moment, at
from recommender.engine.daily.parts import Parts
from recommender.engine.daily.ranker import Ranker
from recommender.engine.daily.reasons import explain
from recommender.engine.daily.report import Report
from recommender.engine.daily.signals import NEWCOMER, PRIOR, Signals, prior_weights
from recommender.engine.daily.variety import FADE, arrange, expose
from recommender.engine.daily.visits import PAGE, batches
from recommender.engine.data import DAY, NONE, Bools, Catalogue, Dataset, Floats, Ints, Students
from recommender.engine.model import Cause, Model, Reason, Settings

FRESH_FOR = 7 * DAY
FRESH_UNTIL_PEOPLE = 5
# A new upload is put forward only to a student for whom one of these features is above its bar.
FITTING = {"course.fit": 0.0, "chosen.fit": 0.0, "goal.fit": 0.3, "subject.all": 0.3, "text.recent": 0.35}


@dataclass(frozen=True)
class Pick:
    resource: int
    reasons: tuple[Reason, ...]  # the main cause first; empty where nothing speaks for it yet


@dataclass(frozen=True)
class Daily(Model):
    """Signals vote for a short list, a ranker learnt on hidden visits orders it, and rules keep it varied."""

    uses_text: ClassVar[bool] = True

    content: Content
    signals: Signals
    ranker: Ranker | None  # None: too few visits to learn from
    unproven: Floats  # for each resource: 0 once enough students have opened it, and most for the newest
    known_until: float  # the time of the last event that it learnt from
    report: Report

    @classmethod
    def fit(
        cls,
        data: Dataset,
        settings: Settings,
        without: Collection[str] = (),
        ahead: Mapping[str, Signals] | None = None,
    ) -> Self:
        """`without` names signals to leave out, to measure what they add. `ahead` holds `Parts` already fitted."""
        content = Content.fit(data, settings)
        with one_thread():
            signals, ranker, report = learn(Parts.of(data, settings, without), content, ahead or {})
        unproven = (data.touched().sum(axis=0) < FRESH_UNTIL_PEOPLE).astype(np.float32)
        last = np.fmax.reduce(np.concatenate([data.events.time, data.ratings.time]), initial=-np.inf)
        return cls(data.n_resources, content, signals, ranker, unproven, float(last), report)

    def with_uploads(self, uploads: Catalogue) -> Self:
        """The model with resources added since it was fitted, which are numbered from `n_resources` on."""
        content = self.content.with_uploads(uploads)
        unproven = np.append(self.unproven, np.full(len(uploads), 100, np.float32))
        return replace(self, n_resources=content.n_resources, content=content, unproven=unproven)

    def lists(
        self, students: Students, allowed: Bools, length: int = PAGE, ignored: csr_array | None = None
    ) -> list[list[Pick]]:
        """For each student, the best that they have not touched, in pages of ten, with reasons.

        `allowed` is one mask over resources, or one for each student. `ignored` (students × resources) is
        the sum of `fading` over the times that a resource was shown and not opened.
        """
        masks = np.broadcast_to(allowed, (len(students), self.n_resources))
        picks: list[list[Pick]] = [[] for _ in range(len(students))]
        for block in batches(len(students), self.n_resources):
            moment, open_to = Moment(students.take(block), self.content), masks[block]
            open_to[moment.weights("all", self.n_resources).nonzero()] = False
            faded = None if ignored is None else ignored[block]
            short, lists, fresh = self._serve(moment, open_to, length, faded)
            places, resources = np.nonzero(lists != NONE)[0], lists[lists != NONE]
            reasons = self._explain(moment, short, places, resources)
            for place, resource, why in zip(places.tolist(), resources.tolist(), reasons, strict=True):
                moved_up = (Reason(Cause.NEW),) if resource == fresh[place] else ()
                picks[block[place]].append(Pick(resource, moved_up + why))
        return picks

    def rank(self, students: Students, k: int, allowed: Bools) -> Ints:
        parts = (
            self._serve(Moment(students.take(block), self.content), allowed[block], k, None)[1]
            for block in batches(len(students), self.n_resources)
        )
        return np.vstack([np.zeros((0, k), int), *parts])

    def score(self, students: Students, allowed: Bools) -> Floats:
        """The ranker's scores, before the rules on variety. Below the short list, the order is the votes'."""
        if not allowed.size:
            return np.zeros(allowed.shape)
        moment = Moment(students, self.content)
        short = short_list(self.signals, moment, allowed)
        logits = self._logits(moment, short)
        scores = np.where(allowed, np.tanh(short.votes), 0) - 1
        rows, columns = np.nonzero(short.resources != NONE)
        lifts = logits - logits.min(axis=1, keepdims=True)
        scores[rows, short.resources[rows, columns]] = lifts[rows, columns]
        return scores

    def reasons(self, student: Students, resources: Ints) -> list[Reason | None]:
        allowed = student.touched(self.n_resources).toarray() == 0
        allowed[0, resources] = True
        moment = Moment(student, self.content)
        short = short_list(self.signals, moment, allowed, LENGTH + len(resources), wanted=resources)
        reasons = self._explain(moment, short, np.zeros(len(resources), int), resources)
        return [why[0] if why else None for why in reasons]

    def _serve(
        self, moment: Moment, allowed: Bools, length: int, faded: csr_array | None
    ) -> tuple[ShortList, Ints, Ints]:
        """The short lists, the lists, and for each student the new upload that was moved up, or NONE."""
        students = moment.students
        age = self.content.age(students.now)
        freshness, young = np.zeros(self.n_resources), np.flatnonzero(age < FRESH_FOR)
        freshness[young] = self.unproven[young] * np.exp(-age[young] / DAY)
        short = short_list(self.signals, moment, allowed, max(LENGTH, 2 * length), faded, freshness)
        moved = np.full(len(students), NONE)
        if not short.resources.size:
            return short, np.full((len(students), length), NONE), moved
        lost = np.zeros(short.resources.shape) if faded is None else at(faded, short.resources)
        logits = self._logits(moment, short) - lost
        lists = arrange(self.content, short.resources, logits, length)
        fits = [
            short.features[..., i] > FITTING[name] for i, name in enumerate(short.names) if name in FITTING
        ]
        due = np.any(fits, axis=0) & (short.resources != NONE) & (lost < FADE / 2)
        claims = due * freshness[short.resources] * np.exp((logits - logits.max(axis=1, keepdims=True)) / 4)
        for place in np.flatnonzero(claims.any(axis=1)):
            fresh = short.resources[place, claims[place].argmax()]
            exposed = expose(lists[place], fresh)
            moved[place] = NONE if (exposed == lists[place]).all() else fresh
            lists[place] = exposed
        return short, lists, moved

    def _ranker(self, names: list[str], has_history: bool) -> Ranker:
        if has_history and self.ranker:
            return self.ranker
        return Ranker(prior_weights(names, PRIOR if has_history else NEWCOMER))

    def _logits(self, moment: Moment, short: ShortList) -> Floats:
        known, new = (self._ranker(short.names, has).score(short.features) for has in (True, False))
        return np.where(moment.histories.lengths[:, None] > 0, known, new)

    def _explain(
        self, moment: Moment, short: ShortList, places: Ints, resources: Ints
    ) -> list[tuple[Reason, ...]]:
        reasons: dict[int, tuple[Reason, ...]] = {}
        returning = moment.histories.lengths[places] > 0
        for has_history in np.unique(returning).tolist():
            rows = np.flatnonzero(returning == has_history)
            found = explain(short, self._ranker(short.names, has_history), places[rows], resources[rows])
            reasons.update(zip(rows.tolist(), found, strict=True))
        return [reasons[row] for row in range(len(places))]
