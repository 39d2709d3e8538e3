"""What members do with their group's list: vote, and keep a shared plan."""

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor, signed_in
from accounts.models import StudyGroup
from accounts.selectors.groups import get_group
from portal.core.errors import Invalid
from portal.core.rates import limit_rate
from recommender.models import Vote
from recommender.selectors.group_lists import shared_plan
from resources.selectors.groups import cards_for_group
from resources.selectors.resources import get_resource
from resources.services.activity import ACTIONS_A_MINUTE

MOST_VOTES = 100  # of one member in one group; the oldest give way
MOST_PLANNED = 100


@transaction.atomic
def vote(*, actor: Actor, group_id: int, resource_id: int, value: int) -> None:
    """1 is for, -1 against, and 0 takes a vote back. A vote for something not on the list puts it there."""
    if value not in (-1, 0, 1):
        raise Invalid(_("A vote is 1, -1 or 0."), field="value")
    group = _acting_in(actor, group_id)
    _require_seen_by_all(actor, group, resource_id)
    membership = group.memberships.get(user=signed_in(actor))
    if not value:
        membership.votes.filter(resource=resource_id).delete()
        return
    membership.votes.update_or_create(resource_id=resource_id, defaults={"value": value})
    oldest = membership.votes.order_by("-pk").values_list("pk", flat=True)[MOST_VOTES:]
    Vote.objects.filter(pk__in=list(oldest)).delete()


@transaction.atomic
def plan_resource(*, actor: Actor, group_id: int, resource_id: int, is_done: bool | None = None) -> None:
    """Put it in the shared plan if it is not there, and tick or untick it for the group if `is_done` says so."""
    group = _acting_in(actor, group_id)
    _require_seen_by_all(actor, group, resource_id)
    item, is_new = group.plan.get_or_create(resource_id=resource_id, defaults={"added_by": signed_in(actor)})
    if is_new and len(shared_plan(actor, group)) > MOST_PLANNED:
        message = _("A shared plan holds at most %(count)d resources. Remove some that are done.")
        raise Invalid(message % {"count": MOST_PLANNED})
    if is_done is not None:
        group.plan.filter(pk=item.pk).update(is_done=is_done)


def unplan_resource(*, actor: Actor, group_id: int, resource_id: int) -> None:
    _acting_in(actor, group_id).plan.filter(resource=resource_id).delete()


def _acting_in(actor: Actor, group_id: int) -> StudyGroup:
    limit_rate("group action", signed_in(actor).pk, most=ACTIONS_A_MINUTE)
    return get_group(actor, group_id)


def _require_seen_by_all(actor: Actor, group: StudyGroup, resource_id: int) -> None:
    if not cards_for_group(actor, group, [resource_id]):
        message = _("Not everyone in %(audience)s may open “%(title)s”. It has to be shared with them first.")
        raise Invalid(message % {"audience": group, "title": get_resource(actor, resource_id)})
