"""A person's data across all apps: handing it over, and erasing it."""

import json
from collections.abc import Iterator
from typing import Any

from axes.utils import reset as forget_failed_sign_ins
from django.db import models, transaction
from django.db.models import ForeignObjectRel, Q
from django.utils.translation import gettext as _

from accounts.actors import SYSTEM, Actor, active_user
from accounts.models import User
from accounts.selectors.people import one_called, people
from accounts.services.accounts import keep_an_admin, lock_admins, managed_account
from accounts.signals import account_erased
from portal.core import audit
from portal.core.errors import Invalid
from portal.core.models import AuditEntry
from portal.core.prepared import prepared
from portal.core.rates import limit_rate
from resources.models import Resource
from resources.services.sharing import transfer_resource
from resources.services.totals import refresh_totals
from resources.services.trash import purge_resource

PROFILE = ["username", "name", "email", "role", "major", "year", "shares_likes", "joined_at", "last_login"]
# Rows that point at the person but are other people's secrets.
NOT_THEIRS = {"accounts.Trust.trusted"}
SECRET_FIELDS = {"digest"}


def personal_data(*, actor: Actor, user_id: int) -> dict[str, Any]:
    """Every row that points at the person. The tables are found from the models, so none can be forgotten."""
    user = _subject(actor, user_id)
    limit_rate("personal data", actor.get_username(), most=10)
    data: dict[str, Any] = {"profile": User.objects.values(*PROFILE).get(pk=user.pk)}
    for relation in _relations():
        model = relation.related_model
        if rows := list(_rows(relation, user)):
            data[f"{model._meta.verbose_name} ({relation.field.name})"] = rows
    touched = Resource.objects.visible_to(user).filter(entries__user=user)
    data["titles of resources"] = dict(touched.values_list("pk", "title"))
    data["audit log"] = list(
        AuditEntry.objects.filter(actor=user.username).values("time", "action", "target", "details")
    )
    audit.record(actor, "account.downloaded", user.username)
    return data


@transaction.atomic
def erase_account(*, actor: Actor, user_id: int, heir: str = "") -> None:
    """Delete the account and all that it did, for good. Its resources go to the teacher named `heir`."""
    user, had_admins = _subject(actor, user_id), lock_admins()
    _bequeath(actor, user, heir)
    touched = list(user.shelf.values_list("resource", flat=True))
    account_erased.send(User, user_id=user.pk)
    audit.record(actor, "account.erased", user.username)
    _strike_from_audit_log(user)
    forget_failed_sign_ins(username=user.username)
    User.objects.filter(pk=user.pk).delete()
    keep_an_admin(had_admins)
    refresh_totals(touched)


def _subject(actor: Actor, user_id: int) -> User:
    user = active_user(actor)
    return user if user and user.pk == user_id else managed_account(actor, user_id)


def _relations() -> Iterator[ForeignObjectRel]:
    for relation in User._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and str(relation.field) not in NOT_THEIRS:
            yield relation


def _rows(relation: ForeignObjectRel, user: User) -> Iterator[dict[str, Any]]:
    """With choices by their names and other people by their usernames."""
    names = {field.name: dict(field.flatchoices) for field in _fields(relation)}
    for row in _values(relation, user):
        yield {
            name: named.get(value, value) if named else value
            for (name, named), value in zip(names.items(), row, strict=True)
        }


def _fields(relation: ForeignObjectRel) -> list[Any]:
    return [
        field
        for field in relation.related_model._meta.concrete_fields
        if field != relation.field
        and field.name not in SECRET_FIELDS
        and not isinstance(field, models.BinaryField)
    ]


@prepared
def _values(relation: ForeignObjectRel, user: User) -> models.QuerySet:
    columns = [
        f"{field.name}__username" if field.related_model is User else field.name
        for field in _fields(relation)
    ]
    theirs = relation.related_model._default_manager.filter(**{relation.field.name: user})
    return theirs.order_by("pk").values_list(*columns)


def _bequeath(actor: Actor, user: User, heir: str) -> None:
    for resource in user.resources.exclude(trashed_at=None):
        purge_resource(actor=SYSTEM, resource_id=resource.pk)
    if not (owned := list(user.resources.values_list("pk", flat=True))):
        return
    successor = one_called(people(SYSTEM).exclude(pk=user.pk), heir)
    if successor is None:
        message = _("This account owns resources. Give the username of the teacher who should have them.")
        raise Invalid(message, field="heir")
    for resource_id in owned:
        transfer_resource(actor=actor, resource_id=resource_id, user_id=successor.pk)


def _strike_from_audit_log(user: User) -> None:
    """The entries stay, under a number that leads to nobody."""
    alias = f"(erased {user.pk})"
    about_them = Q(action__regex=r"^(account|session|password|token)\.", target=user.username)
    AuditEntry.objects.filter(about_them, action__startswith="session.").update(details={})
    AuditEntry.objects.filter(about_them).update(target=alias)
    AuditEntry.objects.filter(actor=user.username).update(actor=alias)
    # SQLite keeps JSON with all but ASCII escaped.
    mentioned = Q(details__icontains=user.username) | Q(details__icontains=json.dumps(user.username))
    for entry in AuditEntry.objects.filter(mentioned):
        # An account may be called "admin", as a role is.
        if names := [key for key, value in entry.details.items() if value == user.username and key != "role"]:
            AuditEntry.objects.filter(pk=entry.pk).update(details=entry.details | dict.fromkeys(names, alias))
