"""Why a person can or cannot see a resource."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from accounts.actors import Actor, can
from accounts.models import Permission, User
from resources.models import Resource, Visibility
from resources.selectors.resources import get_controlled


@dataclass(frozen=True)
class Access:
    """The verdicts come from the rule itself; the sentences only put its grounds into words."""

    resource: Resource
    is_listed: bool
    opens: bool
    grounds: list[str]
    obstacles: list[str]


def explain_access(actor: Actor, person: User, resource_id: int) -> Access:
    resource = get_controlled(actor, resource_id)
    this = Resource.objects.filter(pk=resource_id)
    is_listed, opens = this.visible_to(person).exists(), this.openable_by(person).exists()
    grounds = list(_grounds(person, resource))
    obstacles = [] if is_listed else list(_obstacles(person, resource, is_addressed=bool(grounds)))
    if opens and not is_listed:
        by_role = can(person, Permission.MANAGE_RESOURCES)
        grounds.append(
            _("Their role may edit any resource.")
            if by_role
            else _("They can open it as a reviewer or moderator.")
        )
    return Access(resource, is_listed, opens, grounds, obstacles)


def _grounds(person: User, resource: Resource) -> Iterator[str]:
    if resource.owner_id == person.pk:
        yield _("They own it.")
    for share in resource.shares.filter(user=person):
        yield _("They are a co-editor.") if share.can_edit else _("It is shared with them by name.")
    for share in resource.shares.filter(course__enrolments__user=person).select_related("course"):
        yield _("It is shared with %(course)s, and they are in that course.") % {"course": share.course}
    for share in resource.shares.filter(group__memberships__user=person).select_related("group"):
        yield _("It is shared with the study group %(group)s, and they are a member.") % {
            "group": share.group
        }
    if resource.visibility == Visibility.CAMPUS:
        yield _("It is open to everyone on campus.")
    if resource.visibility == Visibility.PUBLIC:
        yield _("It is public.")


def _obstacles(person: User, resource: Resource, *, is_addressed: bool) -> Iterator[str]:
    if not person.is_active:
        yield _("Their account is suspended.")
    if not is_addressed:
        yield _("It is shared neither with them nor with any of their courses or study groups.")
    if resource.is_taken_down:
        yield _("A moderator has taken it down.")
    if not resource.is_published:
        yield _("No version of it has been approved yet.")
    if resource.is_scheduled:
        time = date_format(localtime(resource.release_at), "DATETIME_FORMAT")
        yield _("It is not released until %(time)s.") % {"time": time}
