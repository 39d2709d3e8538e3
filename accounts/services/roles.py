"""What each role may do."""

from collections.abc import Collection

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor, can_all, require
from accounts.models import Permission, Role
from accounts.selectors.roles import grantable_role
from portal.core import audit
from portal.core.errors import Forbidden, Invalid
from portal.core.validation import validate


@transaction.atomic
def create_role(*, actor: Actor, name: str, permissions: Collection[str]) -> Role:
    require(actor, Permission.MANAGE_ACCOUNTS)
    role = Role(name=" ".join(name.split()), permissions=_held(actor, permissions))
    if any(
        role.name.casefold() in (other.name.casefold(), str(other).casefold()) for other in Role.objects.all()
    ):
        raise Invalid(_("There is already a role with this name."), field="name")
    if "/" in role.name:
        raise Invalid(_("A role’s name cannot contain a slash."), field="name")
    validate(role)
    role.save()
    audit.record(actor, "role.created", role.name, permissions=role.permissions)
    return role


@transaction.atomic
def change_role(*, actor: Actor, name: str, permissions: Collection[str]) -> Role:
    require(actor, Permission.MANAGE_ACCOUNTS)
    role, granted = grantable_role(actor, name), _held(actor, permissions)
    if name == Role.ADMIN:
        raise Invalid(
            _("An admin may always do everything. Add another role for someone who should do less.")
        )
    # Anyone who registers becomes a student.
    if name == Role.STUDENT and set(granted) - {Permission.TEACH}:
        message = _("Students can at most be allowed to add resources. Add another role for anything more.")
        raise Invalid(message, field="permissions")
    role.permissions = granted
    role.save()
    audit.record(actor, "role.changed", name, permissions=granted)
    return role


@transaction.atomic
def delete_role(*, actor: Actor, name: str) -> None:
    require(actor, Permission.MANAGE_ACCOUNTS)
    role = grantable_role(actor, name)
    if name in Role.BUILT_IN or role.user_set.exists():
        raise Invalid(_("Only a role that you added, and that nobody has, can be deleted."))
    role.delete()
    audit.record(actor, "role.deleted", name)


def _held(actor: Actor, permissions: Collection[str]) -> list[str]:
    wanted = [permission for permission in Permission if permission in permissions]
    if not can_all(actor, wanted):
        raise Forbidden(_("You cannot give a role more than your own may do."))
    return [permission.value for permission in wanted]
