"""What the live models choose for each shelf, for a batch of students."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from recommender.engine.data import DAY, NONE, Bools, Ints, Students
from recommender.engine.model import Cause, Model, Reason
from recommender.engine.robust_mf import Raters
from recommender.engine.sparse import matrix
from recommender.models import Shelf
from recommender.selectors.activity import written_goals
from recommender.selectors.columns import numbers
from recommender.selectors.exclusions import allowed_for, losses_for
from recommender.selectors.plain_picks import courses_holding, unfinished
from recommender.selectors.reasons import Pick, Why
from recommender.selectors.situations import LEAST_UNNAMED_LIKES, Situation
from recommender.selectors.students import current_students
from recommender.selectors.trained import Trained
from recommender.terms import count_terms

LEAST_RATINGS = 3  # by a student and of a resource, before an estimate is worth showing
HIGH_ESTIMATE = 4.0
UNFINISHED_COUNTED = 200
LATELY = 30 * DAY  # A trend in activity that ended before this, as an import's may have, is no news.

Found = list[tuple[int, Reason]]


class Batch:
    """`situations` are in ascending order of user id, and so is every answer."""

    def __init__(self, trained: Trained, situations: Sequence[Situation]) -> None:
        self.trained, self.situations = trained, situations
        self.ids = trained.numbering.resources
        self.students = current_students(situations, trained.numbering)

    @cached_property
    def raters(self) -> Raters:
        return self.trained.stars.raters(self._learnt)

    @cached_property
    def has_rated(self) -> Bools:
        """Whether each has rated enough for estimates."""
        return np.bincount(self._learnt.ratings.user, minlength=len(self.situations)) >= LEAST_RATINGS

    def daily(self, length: int, without: Sequence[int] = ()) -> list[list[Pick]]:
        model, allowed, left_out = self.trained.daily, self._allowed.copy(), numbers(self.ids, without)
        allowed[:, left_out[left_out != NONE]] = False
        lists = model.lists(
            self.students, allowed, length, losses_for(self.situations, self.ids, model.content)
        )
        return [
            self._stored(place, [(pick.resource, pick.reasons) for pick in picks])
            for place, picks in enumerate(lists)
        ]

    def shelf(self, shelf: Shelf, length: int) -> list[list[Pick]]:
        choose = {
            Shelf.CONTINUE: self._continue,
            Shelf.UP_NEXT: self._up_next,
            Shelf.TRUSTED: self._trusted,
            Shelf.ALIKE: self._alike,
            Shelf.RATED: self._rated,
        }
        return list(choose[shelf](length))

    def _continue(self, length: int) -> Iterator[list[Pick]]:
        """What the forest has not heard of was uploaded and opened since the run, and goes first."""
        places, resources, chances = self.trained.forest.touched_chances(self._learnt)
        for place, situation in enumerate(self.situations):
            own = places == place
            chance = dict(zip(self.ids[resources[own]].tolist(), chances[own].tolist(), strict=True))
            ranked = sorted(unfinished(situation, UNFINISHED_COUNTED), key=lambda pk: -chance.get(pk, 1))
            yield [(pk, [[Why.UNFINISHED, None]]) for pk in ranked[:length]]

    def _up_next(self, length: int) -> Iterator[list[Pick]]:
        """The network links any two resources a little. One is said to follow another only where that one's
        learners study it at least as often as all students do.
        """
        behaviour = self.trained.forest.neighbours
        learners, everyone = behaviour.by_resource, np.count_nonzero(np.diff(behaviour.by_user.indptr))
        lists = self._best(self.trained.gru, length, np.diff(learners.indptr) > 0)
        pairs = np.array([(n, why.resource) for found in lists for n, why in found], int).reshape(-1, 2)
        later, earlier = learners[pairs[:, 0]], learners[pairs[:, 1]]
        both, expected = (
            np.diff(later.multiply(earlier).indptr),
            1.0 * np.diff(later.indptr) * np.diff(earlier.indptr),
        )
        follows = iter(((1.0 * both * everyone >= expected) & (expected > 0)).tolist())
        for place, found in enumerate(lists):
            yield self._stored(place, [(n, [why]) for n, why in found if next(follows)])

    def _trusted(self, length: int) -> Iterator[list[Pick]]:
        model, trust = self.trained.stars.base, self._learnt.trust
        pairs = zip(trust.user.tolist(), self.trained.numbering.users[trust.trusted].tolist(), strict=True)
        say = [LEAST_UNNAMED_LIKES if pk in self.situations[place].named else 1 for place, pk in pairs]
        likes = (
            matrix(say, trust.user, trust.trusted, (len(self.situations), model.likes.shape[0])) @ model.likes
        )
        for place, found in enumerate(self._best(model, length, (likes >= LEAST_UNNAMED_LIKES).toarray())):
            yield self._stored(place, [(n, [reason]) for n, reason in found if reason.cause is Cause.TRUSTED])

    def _alike(self, length: int) -> Iterator[list[Pick]]:
        for found in self._best(self.trained.rough, length):
            yield [
                (int(self.ids[resource]), [[Why.NEIGHBOURS, len(reason.users)]])
                for resource, reason in found
                if len(reason.users) >= LEAST_UNNAMED_LIKES
            ]

    def _rated(self, length: int) -> Iterator[list[Pick]]:
        """`robust-mf` chooses, and the served rating model must agree."""
        robust, stars = self.trained.robust, self.trained.stars
        allowed = self._untouched(self.has_rated[:, None] & (np.diff(robust.tastes.indptr) >= LEAST_RATINGS))
        best = robust.rank(self._learnt, length, allowed) if allowed.any() else np.zeros((0, 0), int)
        places, resources = np.nonzero(best != NONE)[0], best[best != NONE]
        estimates = stars.estimate_for(self.raters, places, resources) if len(places) else np.zeros(0)
        for place in range(len(self.situations)):
            high = (places == place) & (estimates >= HIGH_ESTIMATE)
            pairs = zip(self.ids[resources[high]].tolist(), estimates[high].round(2).tolist(), strict=True)
            yield [(pk, [[Why.ESTIMATE, estimate]]) for pk, estimate in pairs]

    def _best(self, model: Model, length: int, among: Bools | None = None) -> list[Found]:
        """Only those for which the model has a cause."""
        lists: list[Found] = [[] for _ in self.situations]
        if (allowed := self._untouched(among)).any():
            best, reasons = model.explained(self._learnt, length, allowed)
            places, resources = np.nonzero(best != NONE)[0].tolist(), best[best != NONE].tolist()
            for place, resource, reason in zip(places, resources, reasons, strict=True):
                if reason:
                    lists[place].append((resource, reason))
        return lists

    def _untouched(self, among: Bools | None) -> Bools:
        """Of the resources that the run learnt from."""
        allowed = self._allowed[:, : self.trained.n_learnt]
        allowed = allowed.copy() if among is None else allowed & among
        for table in (self._learnt.events, self._learnt.ratings):
            allowed[table.user, table.resource] = False
        return allowed

    @cached_property
    def _learnt(self) -> Students:
        return self.students.within(self.trained.n_learnt)

    @cached_property
    def _allowed(self) -> Bools:
        return allowed_for(self.situations, self.ids)

    def _stored(self, place: int, picks: Sequence[tuple[int, Sequence[Reason]]]) -> list[Pick]:
        """With ids in place of the engine's numbers, and with the goal or course that a cause means."""
        situation, content = self.situations[place], self.trained.daily.content
        listed = np.array([resource for resource, _ in picks], int)
        ids, causes = self.ids[listed].tolist(), {reason.cause for _, reasons in picks for reason in reasons}
        courses = courses_holding(situation, ids) if Cause.COURSE in causes else {}
        goals = self._goals_met(situation, listed) if Cause.GOAL in causes else {}
        subjects = self.students.profiles.subjects
        chosen = set(subjects.indices[subjects.indptr[place] : subjects.indptr[place + 1]].tolist())

        def stored(resource: int, reason: Reason) -> list[Any]:
            match reason.cause:
                case Cause.COURSE:
                    return [Why.COURSE, courses.get(int(self.ids[resource]))]
                case Cause.GOAL:
                    return [Why.GOAL, goals.get(resource)]
                case Cause.SUBJECT if content.subject[resource] in chosen:
                    return [Why.CHOSEN, None]
                case Cause.TRENDING if self.trained.daily.known_until < self.students.now - LATELY:
                    return [Why.POPULAR, None]
                case Cause.TRUSTED:
                    return [Why.TRUSTED, self.trained.numbering.users[list(reason.users)].tolist()]
            return [reason.cause, None if reason.resource == NONE else int(self.ids[reason.resource])]

        return [(pk, [stored(n, reason) for reason in why]) for pk, (n, why) in zip(ids, picks, strict=True)]

    def _goals_met(self, situation: Situation, resources: Ints) -> dict[int, str]:
        if not (texts := [text for _, text in written_goals([situation.user.pk])]):
            return {}
        best = self.trained.daily.content.match(count_terms(texts), resources).argmax(axis=0)
        return {resource: texts[goal] for resource, goal in zip(resources.tolist(), best, strict=True)}
