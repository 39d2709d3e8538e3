"""Signals that need nobody to have opened a resource: its text and subject, and what a student has said."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.daily.moment import Features, Moment, Reading, Reasons, Signal, at, one_by_one, where
from recommender.engine.data import DAY, NONE, Floats, Ints
from recommender.engine.model import Cause, Reason
from recommender.engine.sparse import dense, totals_by_code, with_values

LEAST_MATCH = 0.05  # a smaller cosine is a stray word in common


@dataclass(frozen=True)
class Text(Signal):
    """The cosine of `content` with what was opened recently, and last."""

    def read(self, moment: Moment) -> Reading:
        content = moment.content
        blend, last = (content.blend(moment.weights(view, moment.n_resources)) for view in ("recent", "last"))
        recent = content.cosines(blend)

        def describe(candidates: Ints) -> Features:
            return {"recent": np.sqrt(at(recent, candidates)), "last": content.cosines_at(last, candidates)}

        def explain(place: Ints, resources: Ints) -> Reasons:
            earlier = content.most_alike(moment.weights("recent", moment.n_resources)[place], resources)
            return [None if source == NONE else Reason(Cause.SIMILAR, source) for source in earlier.tolist()]

        return Reading(describe, one_by_one(explain), ((0.2, recent),))


@dataclass(frozen=True)
class Subject(Signal):
    """The share of the history that is in a resource's subject."""

    def read(self, moment: Moment) -> Reading:
        subject = moment.content.subject
        shares = {
            view: moment.content.subject_shares(moment.weights(view, len(subject)))
            for view in ("all", "recent", "last")
        }
        return Reading(
            lambda candidates: {
                view: np.sqrt(at(share, subject[candidates])) for view, share in shares.items()
            },
            lambda places, resources: where(shares["all"][places, subject[resources]] > 0, Cause.SUBJECT),
            ((0.1, (row.take(subject) for row in shares["recent"])),),
        )


@dataclass(frozen=True)
class Habits(Signal):
    """How the student works, and the share of their history with a resource's type, level and language.

    Most of it is alike for all candidates: it tells the ranker how far to believe the other signals.
    """

    kinds: dict[str, Ints]  # each ends with NONE, for a resource added since

    def read(self, moment: Moment) -> Reading:
        history = moment.histories
        visits = history.total(history.begins_visit)
        gaps = np.where(history.opened >= 0, history.last_seen[history.user] - history.opened, 0) / DAY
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

        return Reading(describe, _nothing)

    def _shares(self, moment: Moment, codes: Ints, candidates: Ints) -> Floats:
        shares = totals_by_code(moment.weights("recent", len(codes) - 1), codes, codes.max() + 1)
        return at(shares, codes.take(candidates, mode="clip"))


@dataclass(frozen=True)
class Stated(Signal):
    """How well a resource fits the student's goals, chosen subjects or courses, from 0 to 1."""

    cause: str

    def read(self, moment: Moment) -> Reading:
        fit = self._fit(moment)
        if fit is None:
            return Reading(lambda _: {"fit": np.zeros((1, 1))}, _nothing)
        return Reading(
            lambda candidates: {"fit": at(fit, candidates)},
            lambda places, resources: where(at(fit, resources, places) > 0, Cause(self.cause)),
            ((0.6, fit),),
        )

    def _fit(self, moment: Moment) -> Floats | csr_array | None:
        content, profiles = moment.content, moment.students.profiles
        if self.cause == Cause.COURSE and profiles.enrolled.nnz:
            enrolled = profiles.enrolled[:, : moment.n_resources]
            return with_values(enrolled, enrolled.data.clip(max=1))
        if self.cause == Cause.SUBJECT and profiles.subjects.nnz:
            chosen = dense(profiles.subjects, content.n_subjects)
            return np.pad(chosen, ((0, 0), (0, 1))).take(content.subject, axis=1)
        if self.cause == Cause.GOAL and profiles.goals.nnz:
            cosines = content.cosines(content.text_vectors(profiles.goals))
            best = cosines.max(axis=1, keepdims=True, initial=3 * LEAST_MATCH)
            return (cosines >= LEAST_MATCH) * cosines / best
        return None


def _nothing(places: Ints, resources: Ints) -> Reasons:
    return [None] * len(resources)
