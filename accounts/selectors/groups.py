"""Study groups as their members see them. To anyone else, a group does not exist."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, active_user, signed_in
from accounts.models import Invitation, StudyGroup, User
from accounts.models.groups import active_memberships
from accounts.selectors.people import people
from portal.core.errors import Forbidden, NotFound
from portal.core.prepared import prepared

INVITATION_LASTS = timedelta(days=30)


@prepared
def own_groups(actor: Actor) -> QuerySet[StudyGroup]:
    return StudyGroup.objects.filter(memberships__user=signed_in(actor)).order_by("name", "pk")


def with_members(groups: Iterable[StudyGroup]) -> list[StudyGroup]:
    """With the members of all of them read at once."""
    listed = list(groups)
    memberships = list(active_memberships([group.pk for group in listed]))
    for group in listed:
        group.members = [each.user for each in memberships if each.group_id == group.pk]
    return listed


def get_group(actor: Actor, group_id: int) -> StudyGroup:
    for group in own_groups(actor):
        if group.pk == group_id:
            return group
    raise NotFound(_("This study group does not exist, or you are not in it."))


def owner_of(group: StudyGroup) -> User | None:
    """While the owner's account is suspended or gone, the longest-standing member stands in."""
    members = group.members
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
