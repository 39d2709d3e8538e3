"""Creating and changing accounts."""

from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models.functions import Lower
from django.utils.translation import gettext as _

from accounts.actors import SYSTEM, Actor, can, require, signed_in
from accounts.models import Permission, Role, User
from accounts.selectors.people import admins, get_account
from portal.core import audit
from portal.core.errors import Forbidden, Invalid
from portal.core.models import SiteSettings
from portal.core.validation import validate


@transaction.atomic
def create_account(
    *, actor: Actor, username: str, role: str = Role.STUDENT, password: str | None = None, **profile: Any
) -> User:
    """Without a password, nobody can sign in to it until one is set through a link."""
    require(actor, Permission.MANAGE_ACCOUNTS)
    user = User(username=User.normalize_username(username), role=_grantable(actor, role), **profile)
    if User.objects.alias(lower=Lower("username")).filter(lower=user.username.lower()).exists():
        raise Invalid(_("That username is taken. Choose another."), field="username")
    if password is not None:
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise Invalid(" ".join(error.messages), field="password") from None
    user.set_password(password)
    validate(user)
    user.save()
    audit.record(actor, "account.created", user.username, role=role)
    return user


def register(*, username: str, password: str, name: str, email: str) -> User:
    """A visitor's own account, which is always a student's."""
    if not SiteSettings.current().registration_open:
        raise Forbidden(_("This portal does not let people create their own accounts. Ask an admin for one."))
    return create_account(actor=SYSTEM, username=username, password=password, name=name, email=email)


@transaction.atomic
def change_account(*, actor: Actor, user_id: int, role: str | None = None, **changes: Any) -> User:
    """An admin's change of someone's profile, role or `is_active`."""
    user = managed_account(actor, user_id)
    # Locked, so that two admins cannot each remove the other.
    was_admin = user in admins(SYSTEM).select_for_update(of=["self"])
    if role is not None:
        user.role = _grantable(actor, role)
    for field, value in changes.items():
        setattr(user, field, value)
    validate(user)
    user.save()
    if was_admin and not admins(SYSTEM).exists():
        raise Invalid(_("This is the last admin. Make someone else an admin first."))
    audit.record(actor, "account.changed", user.username, role=user.role_id, is_active=user.is_active)
    return user


def change_profile(*, actor: Actor, name: str, major: str, year: int | None, shares_likes: bool) -> None:
    user = signed_in(actor)
    user.name, user.major, user.year, user.shares_likes = name, major, year, shares_likes
    validate(user)
    user.save(update_fields=["name", "major", "year", "shares_likes"])


def managed_account(actor: Actor, user_id: int) -> User:
    """An account that the actor may change: never one that may do more than they may."""
    user = get_account(actor, user_id)
    _grantable(actor, user.role_id)
    return user


def _grantable(actor: Actor, name: str) -> Role:
    role = Role.objects.filter(name=name).first()
    if role is None:
        raise Invalid(_("There is no role called “%(role)s”.") % {"role": name}, field="role")
    if not all(can(actor, permission) for permission in role.permissions):
        raise Forbidden(_("The role “%(role)s” may do things that yours may not.") % {"role": role})
    return role
