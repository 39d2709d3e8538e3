"""Moderators' decisions on rings. None of them bans anyone: they only say whose activity counts for others."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, active_user, require
from accounts.models import Permission
from accounts.services.discounting import discount_accounts
from portal.core import audit, counters, jobs
from portal.core.errors import Conflict, Forbidden, Invalid, NotFound
from recommender.models import Ring
from recommender.selectors.rings import accounts_to_discount, get_ring

# Moved by every write to rings. Its row's lock makes them happen in turn.
RING_CHANGES = "rings"
AUDITED_AS = {
    Ring.State.CONFIRMED: "ring.confirmed",
    Ring.State.CLEARED: "ring.cleared",
    Ring.State.OPEN: "ring.reopened",
}


def request_screening(*, actor: Actor) -> None:
    require(actor, Permission.MODERATE)
    jobs.enqueue("recommender.screen_for_rings")


@transaction.atomic
def decide_ring(*, actor: Actor, ring_id: int, state: str, revision: int | None = None) -> None:
    """Confirm it, clear it, or undo either by opening it again. `revision` is the one that the actor saw."""
    ring = _locked(actor, ring_id)
    if state not in Ring.State.values:
        raise Invalid(_("Choose confirmed, cleared or open."), field="state")
    if revision not in (None, ring.revision):
        raise Conflict(_("This ring has changed since you opened it. Look at it again, then decide."))
    if state == ring.state:
        return
    is_open = state == Ring.State.OPEN
    ring.state, ring.revision = state, ring.revision + 1
    ring.decided_at, ring.decided_by = (None, None) if is_open else (timezone.now(), active_user(actor))
    ring.save()
    ring.members.update(is_cleared=False)
    audit.record(
        actor,
        AUDITED_AS[Ring.State(state)],
        ring,
        accounts=ring.members.count(),
        resources=[target.resource_id for target in ring.targets.all()],
    )
    _take_effect(actor)


@transaction.atomic
def clear_ring_member(*, actor: Actor, ring_id: int, user_id: int, is_cleared: bool) -> None:
    """For an honest person who was swept up with a confirmed ring."""
    ring = _locked(actor, ring_id)
    if ring.state != Ring.State.CONFIRMED:
        raise Conflict(_("Single accounts can be cleared only in a confirmed ring."))
    if not (member := ring.members.filter(user=user_id).first()):
        raise NotFound(_("This account is not in the ring."))
    member.is_cleared = is_cleared
    member.save()
    action = "ring.account_cleared" if is_cleared else "ring.account_confirmed"
    audit.record(actor, action, ring, user=member.user.username)
    _take_effect(actor)


def _locked(actor: Actor, ring_id: int) -> Ring:
    require(actor, Permission.MODERATE)
    counters.bump(RING_CHANGES)
    ring, user = get_ring(actor, ring_id), active_user(actor)
    if user and ring.members.filter(user=user).exists():
        raise Forbidden(_("Your own account is in this ring, so another moderator has to decide."))
    return ring


def _take_effect(actor: Actor) -> None:
    discount_accounts(actor=actor, user_ids=accounts_to_discount())
    # The screen learns from decisions.
    request_screening(actor=actor)
