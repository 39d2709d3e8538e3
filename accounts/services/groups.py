"""Study groups: starting one, and who comes and goes."""

from collections.abc import Iterable
from datetime import timedelta
from enum import Enum, auto

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, require_system, signed_in
from accounts.models import Invitation, Membership, StudyGroup, User
from accounts.selectors.groups import (
    INVITATION_LASTS,
    get_group,
    get_owned_group,
    invitations_to,
    open_invitations,
    owner_of,
    recent_invitations,
)
from accounts.selectors.people import get_person
from accounts.signals import group_changed
from portal.core import audit, counters
from portal.core.errors import Conflict, Invalid, NotFound, TooFast
from portal.core.rates import limit_rate
from portal.core.validation import validate

MOST_MEMBERS = 12  # with those who are invited
MOST_GROUPS = 20  # for one person
INVITATIONS_A_DAY = 30
INVITATIONS_TO_ONE_PERSON = 3  # from one sender, while an invitation lasts
CHANGES_A_MINUTE = 30


class Change(Enum):
    INVITED = auto()
    JOINED = auto()
    REMOVED = auto()
    HANDED_OVER = auto()
    DELETED = auto()


@transaction.atomic
def create_group(*, actor: Actor, name: str) -> StudyGroup:
    user = _changing(actor)
    group = _saved(StudyGroup(name=name, owner=user))
    _add_member(group, user)
    return group


@transaction.atomic
def change_group(*, actor: Actor, group_id: int, name: str | None = None, fusion: str | None = None) -> None:
    group = _locked_as_owner(actor, group_id)
    group.name, group.fusion = group.name if name is None else name, fusion or group.fusion
    _saved(group)


@transaction.atomic
def invite(*, actor: Actor, group_id: int, user_id: int) -> Invitation:
    """Inviting someone who is already invited does nothing more."""
    group, sender, person = _locked_as_owner(actor, group_id), signed_in(actor), get_person(actor, user_id)
    waiting = open_invitations().filter(group=group)
    if invitation := waiting.filter(user=person).first():
        return invitation
    if person in group.members:
        raise Conflict(_("%(name)s is already in the group.") % {"name": person})
    if group.memberships.count() + waiting.count() >= MOST_MEMBERS:
        message = _("A study group has at most %(count)d members, with those who are invited.")
        raise Invalid(message % {"count": MOST_MEMBERS})
    _refuse_pestering(sender, group, person)
    _announce(group, Change.INVITED, [person], sender)
    return Invitation.objects.create(group=group, user=person, sender=sender)


@transaction.atomic
def withdraw_invitation(*, actor: Actor, group_id: int, user_id: int) -> None:
    waiting = open_invitations().filter(group=_locked_as_owner(actor, group_id), user=user_id)
    waiting.update(state=Invitation.State.CLOSED)


@transaction.atomic
def answer_invitation(*, actor: Actor, group_id: int, accept: bool) -> StudyGroup:
    user, group = _changing(actor), _lock(group_id)
    waiting = invitations_to(user).filter(group=group_id)
    if group is None or not waiting.exists():
        raise NotFound(_("This invitation is no longer open. Ask the group’s owner for a new one."))
    if not accept:
        waiting.update(state=Invitation.State.DECLINED, time=timezone.now())
        return group
    waiting.update(state=Invitation.State.CLOSED)
    _announce(group, Change.JOINED, group.members, user)
    _add_member(group, user)
    return group


@transaction.atomic
def remove_member(*, actor: Actor, group_id: int, user_id: int) -> None:
    """Anyone may remove themselves. An owner who does is followed by the longest-standing member."""
    user = _changing(actor)
    _lock(group_id)
    group = (get_group if user_id == user.pk else get_owned_group)(user, group_id)
    member = _member(group, user_id)
    staying = [other for other in group.members if other != member]
    if not staying:
        _delete(user, group)
        return
    if member == owner_of(group):
        _hand_over(user, group, staying[0])
    group.memberships.filter(user=member).delete()
    counters.bump(counters.VISIBILITY)
    _announce(group, Change.REMOVED, [member], user)


@transaction.atomic
def hand_over_group(*, actor: Actor, group_id: int, user_id: int) -> None:
    group = _locked_as_owner(actor, group_id)
    _hand_over(signed_in(actor), group, _member(group, user_id))


@transaction.atomic
def delete_group(*, actor: Actor, group_id: int) -> None:
    _delete(signed_in(actor), _locked_as_owner(actor, group_id))


def tidy_groups(*, actor: Actor) -> None:
    """Forget lapsed invitations, and groups whose last member's account was deleted."""
    require_system(actor)
    Invitation.objects.filter(time__lte=timezone.now() - INVITATION_LASTS).delete()
    StudyGroup.objects.filter(memberships=None).delete()


def _changing(actor: Actor) -> User:
    user = signed_in(actor)
    limit_rate("group", user.pk, most=CHANGES_A_MINUTE)
    return user


def _lock(group_id: int) -> StudyGroup | None:
    """Held until the transaction ends, so that changes to one group happen in turn."""
    return StudyGroup.objects.select_for_update().filter(pk=group_id).first()


def _locked_as_owner(actor: Actor, group_id: int) -> StudyGroup:
    user = _changing(actor)
    _lock(group_id)
    return get_owned_group(user, group_id)


def _saved(group: StudyGroup) -> StudyGroup:
    group.name = " ".join(group.name.split())
    validate(group, exclude=["owner"])
    group.save()
    return group


def _member(group: StudyGroup, user_id: int) -> User:
    for member in group.members:
        if member.pk == user_id:
            return member
    raise NotFound(_("This person is not in the group."))


def _add_member(group: StudyGroup, user: User) -> None:
    if user.memberships.count() >= MOST_GROUPS:
        message = _("You can be in at most %(count)d study groups. Leave one first.")
        raise Invalid(message % {"count": MOST_GROUPS})
    Membership.objects.get_or_create(group=group, user=user)
    counters.bump(counters.VISIBILITY)


def _refuse_pestering(sender: User, group: StudyGroup, person: User) -> None:
    sent = Invitation.objects.filter(sender=sender, time__gt=timezone.now() - timedelta(days=1))
    if sent.count() >= INVITATIONS_A_DAY:
        message = _("You can invite at most %(count)d people a day. Try again tomorrow.")
        raise TooFast(message % {"count": INVITATIONS_A_DAY})
    earlier = recent_invitations().filter(Q(sender=sender) | Q(group=group), user=person)
    if earlier.filter(state=Invitation.State.DECLINED).exists():
        message = _("%(name)s declined an invitation. You can ask again %(days)d days after that.")
        raise Invalid(message % {"name": person, "days": INVITATION_LASTS.days})
    if earlier.count() >= INVITATIONS_TO_ONE_PERSON:
        message = _("You can invite the same person at most %(count)d times in %(days)d days.")
        raise Invalid(message % {"count": INVITATIONS_TO_ONE_PERSON, "days": INVITATION_LASTS.days})


def _hand_over(by: User, group: StudyGroup, heir: User) -> None:
    group.owner = heir
    group.save(update_fields=["owner"])
    _announce(group, Change.HANDED_OVER, [heir], by)
    audit.record(by, "group.handed_over", group, to=heir.username)


def _delete(by: User, group: StudyGroup) -> None:
    _announce(group, Change.DELETED, group.members, by)
    audit.record(by, "group.deleted", group)
    group.delete()
    counters.bump(counters.VISIBILITY)


def _announce(group: StudyGroup, change: Change, people: Iterable[User], by: User) -> None:
    user_ids = [person.pk for person in people if person != by]
    group_changed.send(StudyGroup, group=group, change=change, user_ids=user_ids, by=by)
