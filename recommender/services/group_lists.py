"""A study group's list is chosen once a day, and again when the members, their steering or the models change."""

import hashlib
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, require_system, signed_in
from accounts.models import StudyGroup, User
from portal.core import counters
from portal.core.errors import NotFound
from portal.core.outages import in_passing
from portal.core.prepared import prepared
from recommender.models import GroupList, Preferences
from recommender.selectors.group_lists import in_order
from recommender.selectors.group_picks import group_picks
from recommender.selectors.runs import live_key
from recommender.services.serving import models_at_hand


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
    if (stored := _stored(group.pk, str(group.fusion), stamp).first()) is not None:
        return stored
    trained = models_at_hand()
    ids = group_picks(trained, group, heard)
    if isinstance(run, UUID) and not (trained and trained.key == run):
        return ids  # The live run is still loading, and will do better.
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
