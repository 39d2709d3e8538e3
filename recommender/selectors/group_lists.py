"""A study group's list, votes and shared plan, as one member sees them.

Nothing here reads another member's activity or ratings, so nothing shown from here can give them away.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts.actors import Actor, signed_in
from accounts.models import StudyGroup, User
from portal.core.prepared import prepared
from recommender.models import PlanItem, Vote
from resources.models import Placement, Resource, Share
from resources.selectors.cards import cards
from resources.selectors.groups import cards_for_group, seen_by_all

SHARED_LISTED = 6
WELL_RATED_STARS, WELL_RATED_BY = 4.0, 5
MUCH_STUDIED_BY = 20


@dataclass(frozen=True)
class Listed:
    resource: Resource
    reason: str
    votes_for: int
    votes_against: int
    own_vote: int


def in_order(group: StudyGroup, chosen_ids: Sequence[int]) -> list[int]:
    """What was shared with the group lately, what was chosen for it and what members voted for, by votes.

    It leaves out what is in the shared plan, and whatever some member may not see at this moment.
    """
    balance = Counter[int]()
    for resource, value, _voter in _votes(group):
        balance[resource] += value
    planned = {item.resource_id for item in _plan(group)}
    shared = [pk for pk in _shared(group) if pk not in planned]
    wanted = [*shared[:SHARED_LISTED], *chosen_ids, *balance]
    ids = [pk for pk in dict.fromkeys(wanted) if pk not in planned]
    seen = seen_by_all(ids, group.members)
    return sorted((pk for pk in ids if pk in seen), key=lambda pk: -balance[pk])


def with_votes(actor: Actor, group: StudyGroup, resource_ids: Sequence[int]) -> list[Listed]:
    """For ids from `in_order`."""
    user = signed_in(actor)
    votes = list(_votes(group))
    counts = Counter((resource, value) for resource, value, _voter in votes)
    own = {resource: value for resource, value, voter in votes if voter == user.pk}
    shared, courses = set(_shared(group)), dict(_own_courses(user, list(resource_ids)))
    return [
        Listed(
            resource,
            _reason(resource, resource.pk in shared, courses.get(resource.pk)),
            counts[resource.pk, 1],
            counts[resource.pk, -1],
            own.get(resource.pk, 0),
        )
        for resource in cards(user, resource_ids)
    ]


def shared_plan(actor: Actor, group: StudyGroup) -> list[PlanItem]:
    """What is still to do, then what is done. An item is hidden while some member may not see it."""
    items = {item.resource_id: item for item in _plan(group)}
    visible = cards_for_group(actor, group, items) if items else []
    for resource in visible:
        items[resource.pk].resource = resource
    return [items[resource.pk] for resource in visible]


@prepared
def _votes(group: StudyGroup) -> QuerySet[Vote, tuple[int, int, int]]:
    votes = Vote.objects.filter(membership__group=group, membership__user__is_active=True)
    return votes.order_by("pk").values_list("resource", "value", "membership__user")


@prepared
def _plan(group: StudyGroup) -> QuerySet[PlanItem]:
    return PlanItem.objects.filter(group=group).select_related("added_by")


@prepared
def _shared(group: StudyGroup) -> QuerySet[Share, int]:
    shares = Share.objects.filter(group=group, resource__trashed_at=None)
    return shares.order_by("-resource").values_list("resource", flat=True)


@prepared
def _own_courses(user: User, resource_ids: list[int]) -> QuerySet[Placement, tuple[int, str]]:
    placed = Placement.objects.filter(resource__in=resource_ids, section__course__enrolments__user=user)
    return placed.values_list("resource", "section__course__name")


def _reason(resource: Resource, is_shared: bool, own_course: str | None) -> str:
    """Only what the reader could look up anyway: never whose taste, or which method, put it on the list."""
    if is_shared:
        return _("Shared with this group")
    if resource.rating_mean >= WELL_RATED_STARS and resource.rating_count >= WELL_RATED_BY:
        return _("Well rated on campus")
    if own_course:
        return _("From your course %(course)s") % {"course": own_course}
    if (count := resource.learner_count) >= MUCH_STUDIED_BY:
        return ngettext("%(count)d person has studied it", "%(count)d people have studied it", count) % {
            "count": count
        }
    return _("Picked for the group as a whole")
