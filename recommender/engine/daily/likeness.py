"""Signals that need nobody to have opened a resource: its text and subject, and what a student has said."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.daily.moment import Features, Moment, Reading, Signal, at
from recommender.engine.data import NONE, Floats, Ints
from recommender.engine.model import Cause, Reason
from recommender.engine.sparse import dense, matrix, row_numbers

LEAST_MATCH = 0.05  # a smaller cosine is a stray word in common


@dataclass(frozen=True)
class Text(Signal):
    """The cosine of `content` with what was opened recently, and last."""

    def read(self, moment: Moment) -> Reading:
        content = moment.content
        recent, last = (
            content.cosines(content.blend(moment.weights(view, moment.n_resources)))
            for view in ("recent", "last")
        )

        def describe(candidates: Ints) -> Features:
            return {"recent": np.sqrt(at(recent, candidates)), "last": at(last, candidates)}

        return Reading(describe, ((0.2, recent),))

    def reasons(self, moment: Moment, resources: Ints) -> list[Reason | None]:
        earlier = moment.content.most_alike(moment.weights("recent", moment.n_resources), resources)
        return [None if source == NONE else Reason(Cause.SIMILAR, source) for source in earlier.tolist()]


@dataclass(frozen=True)
class Subject(Signal):
    """The share of the history that is in a resource's subject."""

    def read(self, moment: Moment) -> Reading:
        subject = moment.content.subject
        shares = {view: self._shares(moment, view) for view in ("all", "recent", "last")}
        return Reading(
            lambda candidates: {
                view: np.sqrt(at(share, subject[candidates])) for view, share in shares.items()
            },
            ((0.1, shares["recent"].take(subject, axis=1)),),
        )

    def reasons(self, moment: Moment, resources: Ints) -> list[Reason | None]:
        return _where(self._shares(moment, "all")[0, moment.content.subject[resources]], Cause.SUBJECT)

    def _shares(self, moment: Moment, view: str) -> Floats:
        return moment.content.subject_shares(moment.weights(view, moment.n_resources))


@dataclass(frozen=True)
class Habits(Signal):
    """How the student works, and the share of their history with a resource's type, level and language.

    Most of it is alike for all candidates: it tells the ranker how far to believe the other signals.
    """

    kinds: dict[str, Ints]  # each ends with NONE, for a resource added since

    def read(self, moment: Moment) -> Reading:
        history = moment.histories
        visits = history.total(history.begins_visit)
        gaps = np.where(history.opened >= 0, history.last_seen[history.user] - history.opened, 0) / 86_400
        habits = {
            "length": np.log1p(history.lengths),
            "visits": np.log1p(visits),
            "visit_length": np.log1p(np.diff(moment.weights("visit", moment.n_resources).indptr)),
            "days": np.log1p(history.total(gaps) / history.lengths.clip(1)),
            "action": history.at_last(history.action, 0),
            "revising": history.at_last(history.place + 1, 0) < history.lengths,
        }

        def describe(candidates: Ints) -> Features:
            shares = {name: self._shares(moment, codes, candidates) for name, codes in self.kinds.items()}
            return shares | {name: 1.0 * values[:, None] for name, values in habits.items()}

        return Reading(describe)

    def reasons(self, moment: Moment, resources: Ints) -> list[Reason | None]:
        return [None] * len(resources)

    def _shares(self, moment: Moment, codes: Ints, candidates: Ints) -> Floats:
        recent = moment.weights("recent", len(codes) - 1)
        shares = matrix(
            recent.data, row_numbers(recent), codes[recent.indices], (len(candidates), codes.max() + 2)
        )
        return at(shares.toarray(), codes.take(candidates, mode="clip"))


@dataclass(frozen=True)
class Stated(Signal):
    """How well a resource fits the student's goals, chosen subjects or courses, from 0 to 1."""

    cause: str

    def read(self, moment: Moment) -> Reading:
        fit = self._fit(moment)
        if fit is None:
            return Reading(lambda candidates: {"fit": np.zeros((1, 1))})
        return Reading(lambda candidates: {"fit": at(fit, candidates)}, ((0.6, fit),))

    def reasons(self, moment: Moment, resources: Ints) -> list[Reason | None]:
        fit = self._fit(moment)
        return _where(np.zeros(len(resources)) if fit is None else fit[0, resources], Cause(self.cause))

    def _fit(self, moment: Moment) -> Floats | None:
        content, profiles = moment.content, moment.students.profiles
        if self.cause == Cause.COURSE and profiles.enrolled.nnz:
            return dense(profiles.enrolled, moment.n_resources).clip(max=1)
        if self.cause == Cause.SUBJECT and profiles.subjects.nnz:
            chosen = dense(profiles.subjects, content.subject.max(initial=NONE) + 1)
            return np.pad(chosen, ((0, 0), (0, 1))).take(content.subject, axis=1)
        if self.cause == Cause.GOAL and profiles.goals.nnz:
            cosines = content.cosines(content.text_vectors(profiles.goals))
            best = cosines.max(axis=1, keepdims=True, initial=3 * LEAST_MATCH)
            return (cosines >= LEAST_MATCH) * cosines / best
        return None


def _where(evidence: Floats, cause: Cause) -> list[Reason | None]:
    return [Reason(cause) if amount > 0 else None for amount in evidence]
