"""Creating and changing accounts."""

from collections.abc import Collection
from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.actors import SYSTEM, Actor, require, signed_in
from accounts.models import Permission, Role, User
from accounts.selectors.people import accounts, admins, get_account, one_called
from accounts.selectors.roles import grantable_role
from portal.core import audit
from portal.core.errors import Forbidden, Invalid
from portal.core.models import SiteSettings
from portal.core.validation import validate


def create_account(
    *, actor: Actor, username: str, role: str = Role.STUDENT, password: str | None = None, **profile: Any
) -> User:
    """Without a password, nobody can sign in to it until one is set through a link."""
    require(actor, Permission.MANAGE_ACCOUNTS)
    user = User(username=User.normalize_username(username), role=grantable_role(actor, role), **profile)
    if password is not None:
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise Invalid(" ".join(error.messages), field="password") from None
    user.set_password(password)  # Slow on purpose, so not while the database is locked.
    with transaction.atomic():
        if one_called(accounts(actor), user.username):
            raise Invalid(_("That username is taken. Choose another."), field="username")
        validate(user)
        user.save()
        audit.record(actor, "account.created", user.username, role=role)
    return user


def register(*, username: str, password: str, name: str, email: str) -> User:
    """A visitor's own account, which is always a student's."""
    if not SiteSettings.current().registration_open:
        raise Forbidden(_("This portal does not let people create their own accounts. Ask an admin for one."))
    return create_account(
        actor=SYSTEM, username=username, password=password, name=name, email=email, is_self_registered=True
    )


@transaction.atomic
def change_account(
    *, actor: Actor, user_id: int, role: str | None = None, is_active: bool | None = None, **profile: Any
) -> User:
    """An admin's change of someone's profile, role or suspension."""
    user = managed_account(actor, user_id)
    if changed := [field for field, value in profile.items() if getattr(user, field) != value]:
        for field in changed:
            setattr(user, field, profile[field])
        validate(user)
        user.save(update_fields=changed)
        audit.record(actor, "account.changed", user.username, fields=changed)
    change_standing(actor=actor, user_ids=[user_id], role=role, is_active=is_active)
    return get_account(SYSTEM, user_id)


@transaction.atomic
def change_standing(
    *,
    actor: Actor,
    user_ids: Collection[int] | QuerySet,
    role: str | None = None,
    is_active: bool | None = None,
) -> list[int]:
    """Give many accounts a role, suspend them or lift that. Returns the ids of those it changed."""
    chosen = managed_accounts(actor, user_ids)
    had_admins = lock_admins()
    changed: set[int] = set()
    if role is not None:
        changed |= _set(actor, chosen, "account.role_changed", role=grantable_role(actor, role).pk)
    if is_active is not None:
        changed |= _set(
            actor, chosen, "account.reinstated" if is_active else "account.suspended", is_active=is_active
        )
    keep_an_admin(had_admins)
    return sorted(changed)


def change_profile(*, actor: Actor, **changes: Any) -> User:
    """`changes` are among name, major, year and shares_likes."""
    user = signed_in(actor)
    for field, value in changes.items():
        setattr(user, field, value)
    validate(user)
    user.save(update_fields=changes.keys() & {"name", "major", "year", "shares_likes"})
    return user


def managed_account(actor: Actor, user_id: int) -> User:
    """An account that the actor may change: never one that may do more than they may."""
    user = get_account(actor, user_id)
    grantable_role(actor, user.role_id)
    return user


def managed_accounts(actor: Actor, user_ids: Collection[int] | QuerySet) -> QuerySet[User]:
    # The ids are fixed first, since a query for them may filter on what is about to change.
    chosen = accounts(actor).filter(pk__in=list(user_ids))
    for role in chosen.order_by().values_list("role", flat=True).distinct():
        grantable_role(actor, role)
    return chosen


def lock_admins() -> bool:
    """So that two admins cannot each remove the other. Says if there are any."""
    return bool(admins(SYSTEM).select_for_update(of=["self"]))


def keep_an_admin(had_admins: bool) -> None:
    if had_admins and not admins(SYSTEM).exists():
        raise Invalid(_("This is the last admin. Make someone else an admin first."))


def _set(actor: Actor, chosen: QuerySet[User], action: str, **value: object) -> set[int]:
    differing = chosen.exclude(**value)
    usernames = dict(differing.values_list("pk", "username"))
    differing.update(**value)
    audit.record_each(actor, action, usernames.values(), **value)
    return set(usernames)
