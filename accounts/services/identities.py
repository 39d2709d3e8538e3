"""Which account someone gets when the campus's OpenID provider says who they are."""

import logging
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from accounts.actors import SYSTEM, Actor, require_system
from accounts.models import Identity, Role, User
from accounts.selectors.people import one_called, username_key
from accounts.services.accounts import change_account, change_standing, create_account
from portal.core import audit
from portal.core.errors import Forbidden, Invalid

logger = logging.getLogger(__name__)


@transaction.atomic
def account_for_identity(*, actor: Actor, claims: Mapping[str, Any]) -> User:
    """`claims` are the provider's, already verified."""
    require_system(actor)
    identity = {"issuer": settings.OIDC_ISSUER, "subject": str(claims["sub"])}
    if known := Identity.objects.filter(**identity).first():
        user = known.user
    else:
        user = _existing_account(claims) or _new_account(claims)
        user.identities.create(**identity)
        audit.record(user, "account.linked", user.username, issuer=settings.OIDC_ISSUER)
    if not user.is_active:
        raise Forbidden(_("This account is suspended."))
    if user.is_self_registered and username_key(_trusted_username(claims)) == username_key(user.username):
        change_account(actor=SYSTEM, user_id=user.pk, is_self_registered=False)
    _follow_groups(user, claims)
    return User.objects.get(pk=user.pk)


def _existing_account(claims: Mapping[str, Any]) -> User | None:
    """Both sides must be vouched for: by the provider there, and by an admin or a roster here."""
    unlinked = User.objects.exclude(identities__issuer=settings.OIDC_ISSUER)
    if named := one_called(unlinked.filter(is_self_registered=False), _trusted_username(claims)):
        return named
    # An address that an earlier provider gave was verified then.
    vouched = unlinked.filter(Q(is_self_registered=False) | Q(pk__in=Identity.objects.values("user")))
    email = _verified_email(claims)
    # Ignoring case, PostgreSQL takes some other letters for ASCII ones, such as the dotless ı for i.
    found = vouched.filter(email__iexact=email) if email.isascii() else vouched.filter(email=email)
    return found.get() if email and found.count() == 1 else None


def _new_account(claims: Mapping[str, Any]) -> User:
    if not settings.OIDC_CREATES_ACCOUNTS:
        raise Forbidden(_("You have no account in this portal yet. Ask an admin for one."))
    email = _verified_email(claims)
    # OpenID Connect Core 5.7: a preferred username may be whatever its owner likes, someone else's too.
    chosen = "" if settings.OIDC_USERNAME_CLAIM else str(claims.get("preferred_username") or "")
    username = _trusted_username(claims) or chosen or email or str(claims["sub"])
    name = str(claims.get("name") or "")[:150]
    try:
        return create_account(
            actor=SYSTEM, username=username, name=name, email=email, is_self_registered=bool(chosen)
        )
    except Invalid:
        message = _(
            "The username “%(username)s” is taken or cannot be used here, and your campus has not confirmed that "
            "it is yours. Ask an admin to put your confirmed email address on your account."
        )
        raise Forbidden(message % {"username": username}) from None


def _follow_groups(user: User, claims: Mapping[str, Any]) -> None:
    """The provider gives and takes the roles that OIDC_ROLES names. Any other role is the admins' business."""
    groups = claims.get(settings.OIDC_GROUPS_CLAIM) or []
    groups = [groups] if isinstance(groups, str) else groups
    if user.role_id not in {Role.STUDENT, *(role for _group, role in settings.OIDC_ROLES)}:
        return
    role = next((role for group, role in settings.OIDC_ROLES if group in groups), Role.STUDENT)
    try:
        change_standing(actor=SYSTEM, user_ids=[user.pk], role=role)
    except Invalid as refusal:
        logger.warning("%s keeps their role despite OIDC_ROLES: %s", user.username, refusal)


def _trusted_username(claims: Mapping[str, Any]) -> str:
    return str(claims.get(settings.OIDC_USERNAME_CLAIM) or "")


def _verified_email(claims: Mapping[str, Any]) -> str:
    return str(claims.get("email") or "") if claims.get("email_verified") in (True, "true") else ""
