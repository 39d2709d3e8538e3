"""Who is acting. Every service and selector is told, and nothing stands for "skip the check"."""

from collections.abc import Iterable

from django.contrib.auth.models import AnonymousUser
from django.utils.functional import empty
from django.utils.translation import gettext as _

from accounts.models import Permission, User
from portal.core.errors import Forbidden


class System:
    """Commands and workers."""

    def get_username(self) -> str:
        return "(system)"


SYSTEM = System()

type Actor = User | AnonymousUser | System


def _unwrapped(actor: Actor) -> Actor:
    """`request.user` is a proxy, through which each attribute is slow to read."""
    return actor if (behind := vars(actor).get("_wrapped", empty)) is empty else behind


def active_user(actor: Actor) -> User | None:
    """The person who is acting, unless they are a visitor, the system or suspended."""
    user = _unwrapped(actor)
    return user if isinstance(user, User) and user.is_active else None


def signed_in(actor: Actor) -> User:
    if user := active_user(actor):
        return user
    raise Forbidden(_("Sign in to do this."))


def can(actor: Actor, permission: Permission) -> bool:
    user = active_user(actor)
    return actor is SYSTEM or (user is not None and permission in user.role.permissions)


def can_all(actor: Actor, permissions: Iterable[Permission]) -> bool:
    return all(can(actor, permission) for permission in permissions)


def require(actor: Actor, permission: Permission) -> None:
    if not can(actor, permission):
        message = _("Your role does not include “%(permission)s”. An admin can change that.")
        raise Forbidden(message % {"permission": permission.label})


def require_system(actor: Actor) -> None:
    if actor is not SYSTEM:
        raise Forbidden(_("Only the portal itself can do this."))
