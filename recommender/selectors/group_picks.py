"""What is chosen for a study group. `heard` are the members who have personalisation on, by ascending id."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from django.db.models import Count
from django.utils import timezone

from accounts.models import StudyGroup, User
from recommender.engine import groups as engine
from recommender.engine.data import NONE, Bools, Floats, Students
from recommender.engine.model import Model
from recommender.engine.sparse import with_values
from recommender.selectors.columns import numbers
from recommender.selectors.situations import situations_of
from recommender.selectors.students import current_students
from recommender.selectors.trained import Trained
from resources.models import Placement, Resource
from resources.selectors.groups import seen_by_all
from resources.selectors.masks import visible_among

LENGTH = 50


def group_picks(trained: Trained | None, group: StudyGroup, heard: Sequence[User]) -> list[int]:
    ids = _fused(trained, group.members, heard, engine.Fusion(group.fusion)) if trained and heard else []
    return (
        ids if len(ids) == LENGTH else list(dict.fromkeys(ids + _for_anyone(group.members, heard)))[:LENGTH]
    )


@dataclass(frozen=True)
class _WithoutEachOther:
    """Scores members as if none trusted another, or the list would repeat what a trusted member has liked."""

    model: Model

    @property
    def n_resources(self) -> int:
        return self.model.n_resources

    def score(self, members: Students, allowed: Bools) -> Floats:
        outside = members.trust.take(~np.isin(members.trust.trusted, members.row))
        return self.model.score(replace(members, trust=outside), allowed)


def _fused(
    trained: Trained, members: Sequence[User], heard: Sequence[User], fusion: engine.Fusion
) -> list[int]:
    """Trust among members sets their weights, and nothing else."""
    numbering, trust_model = trained.numbering, trained.stars.base
    situations, inside = situations_of(heard), {user.pk for user in members}
    for situation in situations:
        # Members' likes are blanked below, so they are no crowd for an outsider to hide in.
        situation.unnamed -= inside
        situation.heeded = (situation.heeded - inside) | {user.pk for user in heard}
    likes = with_values(trust_model.likes, trust_model.likes.data)
    for row in np.setdiff1d(numbers(numbering.users, list(inside)), NONE):
        likes.data[likes.indptr[row] : likes.indptr[row + 1]] = 0
    best = engine.group_list(
        cast(Model, _WithoutEachOther(trained.daily)),
        replace(trust_model, likes=likes),
        _before_today(current_students(situations, numbering)),
        LENGTH,
        np.logical_and.reduce([visible_among(user, numbering.resources) for user in members]),
        fusion,
    )
    return numbering.resources[best[best != NONE]].tolist()


def _before_today(members: Students) -> Students:
    """Any member can have the list chosen again, and must not be able to watch it for what another just did."""
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
    events, ratings = members.events, members.ratings
    return replace(  # Negated, so that rows without a time stay.
        members,
        events=events.take(~(events.time >= midnight)),
        ratings=ratings.take(~(ratings.time >= midnight)),
    )


def _for_anyone(members: Sequence[User], heard: Sequence[User]) -> list[int]:
    """What is in most of the members' courses, then the most studied. It takes no heed of who has opened what."""
    placed = Placement.objects.filter(section__course__enrolments__user__in=heard).values_list("resource")
    ranked = placed.annotate(takers=Count("section__course__enrolments__user", distinct=True))
    in_courses = ranked.order_by("-takers", "-resource__learner_count", "resource")[: 2 * LENGTH]
    popular = Resource.objects.open_to(members[0]).order_by("-learner_count", "-pk")[:LENGTH]
    ids = [pk for pk, _takers in in_courses]
    seen = seen_by_all(ids, members)
    return [*(pk for pk in ids if pk in seen), *popular.values_list("pk", flat=True)]
