"""What the live models choose for each shelf, for a batch of students."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cached_property
from typing import Any

import numpy as np
from django.utils import timezone
from scipy.sparse import csr_array

from recommender.engine.daily import fading
from recommender.engine.data import DAY, NONE, Bools, Ints, Students
from recommender.engine.lists import recommend
from recommender.engine.model import Cause, Model, Reason
from recommender.engine.sparse import matrix
from recommender.models import Dismissal, Goal, Impression, Shelf
from recommender.selectors.columns import columns, numbers
from recommender.selectors.plain_picks import courses_holding, unfinished
from recommender.selectors.reasons import Pick, Why
from recommender.selectors.situations import LEAST_UNNAMED_LIKES, Situation
from recommender.selectors.students import current_students, discreetly
from recommender.selectors.trained import Trained
from recommender.terms import count_terms
from resources.models import Resource, Share, ShelfEntry
from resources.selectors.masks import visible_among

FADES_FOR = timedelta(days=28)
UNWANTED_COUNTED = 10  # the latest that a student was not interested in
LIKE_UNWANTED_FROM = 0.3  # a cosine
UNWANTED_COST = 3.0  # in log-odds, for a resource with the very same text
LEAST_RATINGS = 3  # by a student and of a resource, before an estimate is worth showing
HIGH_ESTIMATE = 4.0
UNFINISHED_COUNTED = 200
LATELY = 30 * DAY  # A trend in activity that ended before this, as an import's may have, is no news.


class Batch:
    """`situations` are in ascending order of user id, and so is every answer."""

    def __init__(self, trained: Trained, situations: Sequence[Situation]) -> None:
        self.trained, self.situations = trained, situations
        self.ids = trained.numbering.resources
        self.user_ids = np.array([situation.user.pk for situation in situations])
        students = current_students(self.user_ids.tolist(), trained.numbering)
        self.students = discreetly(students, situations, trained.numbering)

    def daily(self, length: int, without: Sequence[int] = ()) -> list[list[Pick]]:
        allowed = self._allowed & ~np.isin(self.ids, without) if without else self._allowed
        lists = self.trained.daily.lists(self.students, allowed, length, self._ignored() + self._unwanted())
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

        def follows(*resources: int) -> bool:
            later, earlier = (
                learners.indices[learners.indptr[n] : learners.indptr[n + 1]] for n in resources
            )
            return np.isin(later, earlier).sum() * everyone >= len(later) * len(earlier) > 0

        for place, found in enumerate(self._best(self.trained.gru, length, np.diff(learners.indptr) > 0)):
            yield self._stored(place, [(n, [why]) for n, why in found if follows(n, why.resource)])

    def _trusted(self, length: int) -> Iterator[list[Pick]]:
        model, trust = self.trained.stars.base, self._learnt.trust
        pairs = zip(trust.user.tolist(), self.trained.numbering.users[trust.trusted].tolist(), strict=True)
        say = [LEAST_UNNAMED_LIKES if pk in self.situations[place].named else 1 for place, pk in pairs]
        likes = (
            matrix(say, trust.user, trust.trusted, (len(self.situations), model.likes.shape[0])) @ model.likes
        )
        for place, found in enumerate(self._best(model, length, likes.toarray() >= LEAST_UNNAMED_LIKES)):
            yield self._stored(place, [(n, [reason]) for n, reason in found if reason.cause is Cause.TRUSTED])

    def _alike(self, length: int) -> Iterator[list[Pick]]:
        for found in self._best(self.trained.rough, length, np.True_):
            yield [
                (int(self.ids[resource]), [[Why.NEIGHBOURS, len(reason.users)]])
                for resource, reason in found
                if len(reason.users) >= LEAST_UNNAMED_LIKES
            ]

    def _rated(self, length: int) -> Iterator[list[Pick]]:
        """`robust-mf` chooses, and the served rating model must agree."""
        trained, students = self.trained, self._learnt
        raters = np.bincount(students.ratings.user, minlength=len(students)) >= LEAST_RATINGS
        rated = np.diff(trained.robust.tastes.indptr) >= LEAST_RATINGS
        best = self._ranked(trained.robust, length, raters[:, None] & rated)
        places, resources = np.nonzero(best != NONE)[0], best[best != NONE]
        stars = trained.stars.estimate(students, places, resources) if len(places) else np.zeros(0)
        for place in range(len(students)):
            high = (places == place) & (stars >= HIGH_ESTIMATE)
            pairs = zip(self.ids[resources[high]].tolist(), stars[high].round(2).tolist(), strict=True)
            yield [(pk, [[Why.ESTIMATE, estimate]]) for pk, estimate in pairs]

    def _ranked(self, model: Model, length: int, among: Bools | np.bool_) -> Ints:
        allowed = self._allowed[:, : model.n_resources] & among
        if not allowed.any():
            return np.full((len(allowed), 0), NONE)
        return recommend(model, self._learnt, length, allowed)

    def _best(self, model: Model, length: int, among: Bools | np.bool_) -> Iterator[list[tuple[int, Reason]]]:
        """Only those for which the model has a cause."""
        for place, row in enumerate(self._ranked(model, length, among)):
            best = row[row != NONE]
            reasons = model.reasons(self._learnt.take(np.array([place])), best) if len(best) else []
            yield [
                (resource, reason) for resource, reason in zip(best.tolist(), reasons, strict=True) if reason
            ]

    @cached_property
    def _learnt(self) -> Students:
        return self.trained.learnt(self.students)

    @cached_property
    def _allowed(self) -> Bools:
        """What each may see, less their own, the dismissed, and the history that the models are not told."""
        allowed = np.array([visible_among(situation.user, self.ids) for situation in self.situations])
        ids = self.user_ids.tolist()
        forgetful = [
            s.user.pk for s in self.situations if s.preferences.reset_at or not s.preferences.is_personalised
        ]
        users, resources = np.hstack(
            [
                columns(Resource.objects.filter(owner__in=ids), "owner", "pk"),
                columns(Share.objects.filter(user__in=ids, can_edit=True), "user", "resource"),
                columns(ShelfEntry.objects.filter(user__in=forgetful), "user", "resource"),
                np.array([(s.user.pk, pk) for s in self.situations for pk in s.dismissed]).reshape(-1, 2).T,
            ]
        )
        allowed[self._matrix(1, users, resources).nonzero()] = False
        return allowed

    def _ignored(self) -> csr_array:
        today = timezone.localdate()
        shown = Impression.objects.filter(
            user__in=self.user_ids.tolist(),
            day__range=(today - FADES_FOR, today - timedelta(days=1)),
            shelf__in=[Shelf.TODAY, Shelf.MORE],
        )
        rows = [
            (user, pk, (today - day).days) for user, pk, day in shown.values_list("user", "resource", "day")
        ]
        users, resources, days = np.array(rows).reshape(-1, 3).T
        return self._matrix(fading(days), users, resources)

    def _unwanted(self) -> csr_array:
        """What reads like something that a student was not interested in loses ground too."""
        content, losses = self.trained.daily.content, self._matrix(0, np.zeros(0), np.zeros(0))
        for place, situation in enumerate(self.situations):
            unwanted = [
                pk for pk, kind in situation.dismissed.items() if kind == Dismissal.Kind.NOT_INTERESTED
            ]
            known = numbers(self.ids, unwanted[-UNWANTED_COUNTED:] * situation.preferences.is_personalised)
            if len(known := known[known != NONE]):
                cosines = content.cosines(content.vectors(known)).max(axis=0)
                alike = np.flatnonzero(cosines >= LIKE_UNWANTED_FROM)
                losses += matrix(
                    UNWANTED_COST * cosines[alike], np.full(len(alike), place), alike, losses.shape
                )
        return losses

    def _matrix(self, values: Any, user_ids: Any, resource_ids: Any) -> csr_array:
        shape = len(self.user_ids), len(self.ids)
        return matrix(values, numbers(self.user_ids, user_ids), numbers(self.ids, resource_ids), shape)

    def _stored(self, place: int, picks: Sequence[tuple[int, Sequence[Reason]]]) -> list[Pick]:
        """With ids in place of the engine's numbers, and with the goal or course that a cause means."""
        situation, content = self.situations[place], self.trained.daily.content
        listed = np.array([resource for resource, _ in picks], int)
        ids, causes = self.ids[listed].tolist(), {reason.cause for _, reasons in picks for reason in reasons}
        courses = courses_holding(situation, ids) if Cause.COURSE in causes else {}
        goals = self._goals_met(situation, listed) if Cause.GOAL in causes else {}
        chosen = set(self.students.profiles.subjects[[place]].indices) if Cause.SUBJECT in causes else set()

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
        if not (texts := list(Goal.objects.filter(user=situation.user).values_list("text", flat=True))):
            return {}
        best = self.trained.daily.content.match(count_terms(texts), resources).argmax(axis=0)
        return {resource: texts[goal] for resource, goal in zip(resources.tolist(), best, strict=True)}
