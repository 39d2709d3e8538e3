"""Study groups as their members see them. To anyone else, a group does not exist."""

from datetime import timedelta

from django.db.models import Prefetch, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, active_user, signed_in
from accounts.models import Invitation, Membership, StudyGroup, User
from accounts.selectors.people import people
from portal.core.errors import Forbidden, NotFound

INVITATION_LASTS = timedelta(days=30)


def own_groups(actor: Actor) -> QuerySet[StudyGroup]:
    """With their members loaded, for `members_of`."""
    memberships = Membership.objects.select_related("user__role").order_by("pk")
    groups = StudyGroup.objects.filter(pk__in=signed_in(actor).memberships.values("group"))
    return groups.prefetch_related(Prefetch("memberships", memberships)).order_by("name", "pk")


def get_group(actor: Actor, group_id: int) -> StudyGroup:
    if group := own_groups(actor).filter(pk=group_id).first():
        return group
    raise NotFound(_("This study group does not exist, or you are not in it."))


def members_of(group: StudyGroup) -> list[User]:
    """Of a group from `own_groups`: longest-standing first, and without suspended accounts."""
    return [membership.user for membership in group.memberships.all() if membership.user.is_active]


def owner_of(group: StudyGroup) -> User | None:
    """While the owner's account is suspended or gone, the longest-standing member stands in."""
    members = members_of(group)
    return next((user for user in members if user.pk == group.owner_id), members[0] if members else None)


def get_owned_group(actor: Actor, group_id: int) -> StudyGroup:
    group = get_group(actor, group_id)
    if owner_of(group) != active_user(actor):
        raise Forbidden(_("Only the owner of the group can do this."))
    return group


def recent_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(time__gt=timezone.now() - INVITATION_LASTS)


def open_invitations() -> QuerySet[Invitation]:
    waiting = recent_invitations().filter(state=Invitation.State.OPEN, group__isnull=False)
    return waiting.select_related("group", "user", "sender").order_by("pk")


def invitations_to(actor: Actor) -> QuerySet[Invitation]:
    return open_invitations().filter(user=signed_in(actor))


def invitations_from(actor: Actor, group: StudyGroup) -> QuerySet[Invitation]:
    return open_invitations().filter(group=group, group__memberships__user=signed_in(actor))


def people_to_invite(actor: Actor, group: StudyGroup, matching: str) -> QuerySet[User]:
    """Those who match or, with nothing to match, those whom the actor trusts."""
    found = people(actor, matching) if matching else people(actor).filter(trusted_by__user=signed_in(actor))
    invited = open_invitations().filter(group=group).values("user")
    return found.exclude(memberships__group=group).exclude(pk__in=invited)
