"""Choosing a study group's list.

It is chosen once a day, and again when the members or the models change. It does not follow what members do in
between, or one of them could watch it for what another has just opened.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast
from uuid import UUID

import numpy as np
from django.db.models import Count, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, require_system, signed_in
from accounts.models import StudyGroup, User
from portal.core import counters
from portal.core.errors import NotFound
from portal.core.outages import in_passing
from portal.core.prepared import prepared
from recommender.engine import groups as engine
from recommender.engine.data import NONE, Bools, Floats, Students
from recommender.engine.model import Model
from recommender.engine.sparse import with_values
from recommender.models import GroupList, Preferences
from recommender.selectors.columns import numbers
from recommender.selectors.group_lists import in_order
from recommender.selectors.runs import live_key
from recommender.selectors.situations import situations_of
from recommender.selectors.students import current_students
from recommender.selectors.trained import Trained
from recommender.services.serving import models_at_hand
from resources.models import Placement, Resource
from resources.selectors.masks import visible_among

LENGTH = 50


def group_list(*, actor: Actor, group: StudyGroup) -> list[int]:
    """The ids of the resources on the list of a group from `get_group`, as it stands now."""
    members = group.members
    if signed_in(actor) not in members:
        raise NotFound(_("This study group does not exist, or you are not in it."))
    return in_order(group, _chosen(group, members))


def prepare_group_list(*, actor: Actor, group: StudyGroup) -> None:
    require_system(actor)
    if members := group.members:
        _chosen(group, members)


def _chosen(group: StudyGroup, members: list[User]) -> list[int]:
    steering = list(_steering([user.pk for user in members]))
    off = {user for user, is_personalised, _reset_at in steering if not is_personalised}
    resets = [(user, reset_at) for user, _is_personalised, reset_at in steering if reset_at]
    heard = sorted((user for user in members if user.pk not in off), key=lambda user: user.pk)
    # Until there is a model the list reads no member's activity, so it can follow every change to the library.
    run = live_key() or counters.read(counters.VISIBILITY)
    source = timezone.localdate(), run, [user.pk for user in members], sorted(off), resets
    stamp = hashlib.sha256(repr(source).encode()).hexdigest()
    # One is kept for each fusion, so that switching to and fro brings no newer one either.
    if (stored := _stored(group.pk, str(group.fusion), stamp).first()) is not None:
        return stored
    trained = models_at_hand()
    ids = _fused(trained, members, heard, engine.Fusion(group.fusion)) if trained and heard else []
    if len(ids) < LENGTH:
        ids = list(dict.fromkeys(ids + _for_anyone(members, heard)))[:LENGTH]
    if isinstance(run, UUID) and not (
        trained and trained.key == run
    ):  # It is on its way, and will do better.
        return ids
    with in_passing():
        GroupList.objects.bulk_create(
            [GroupList(group=group, fusion=group.fusion, stamp=stamp, resource_ids=ids)],
            update_conflicts=True,
            unique_fields=["group", "fusion"],
            update_fields=["stamp", "resource_ids"],
        )
    return ids


@prepared
def _steering(user_ids: list[int]) -> QuerySet:
    return (
        Preferences.objects.filter(user__in=user_ids)
        .order_by("pk")
        .values_list("user", "is_personalised", "reset_at")
    )


@prepared
def _stored(group_id: int, fusion: str, stamp: str) -> QuerySet:
    return GroupList.objects.filter(group=group_id, fusion=fusion, stamp=stamp).values_list(
        "resource_ids", flat=True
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
        current_students(situations, numbering),
        LENGTH,
        np.logical_and.reduce([visible_among(user, numbering.resources) for user in members]),
        fusion,
    )
    return numbering.resources[best[best != NONE]].tolist()


def _for_anyone(members: Sequence[User], heard: Sequence[User]) -> list[int]:
    """What is in most of the members' courses, then the most studied. It takes no heed of who has opened what."""
    placed = Placement.objects.filter(section__course__enrolments__user__in=heard).values_list("resource")
    ranked = placed.annotate(takers=Count("section__course__enrolments__user", distinct=True))
    in_courses = ranked.order_by("-takers", "-resource__learner_count", "resource")[: 2 * LENGTH]
    popular = Resource.objects.open_to(members[0]).order_by("-learner_count", "-pk")[:LENGTH]
    return list(dict.fromkeys([*(pk for pk, _takers in in_courses), *popular.values_list("pk", flat=True)]))
