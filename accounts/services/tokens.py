"""API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, require_system, signed_in
from accounts.models import Token, User
from accounts.selectors.signed_in import account_with_token
from portal.core import audit
from portal.core.errors import Invalid, NotFound
from portal.core.validation import validate

LIFETIME = timedelta(days=365)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create_token(*, actor: Actor, user: User, name: str) -> str:
    """Returns the secret, which cannot be shown again."""
    if actor != user:
        require_system(actor)
    if not user.is_active:
        raise Invalid(_("This account is suspended."))
    secret = "shelf_" + secrets.token_urlsafe(32)
    token = Token(user=user, name=name, digest=digest_of(secret), expires_at=timezone.now() + LIFETIME)
    validate(token)
    token.save()
    audit.record(actor, "token.created", user.username, name=name)
    return secret


@transaction.atomic
def revoke_token(*, actor: Actor, token_id: int) -> None:
    user = signed_in(actor)
    if not user.tokens.filter(pk=token_id).delete()[0]:
        raise NotFound(_("You have no such token."))
    audit.record(actor, "token.revoked", user.username)


def holder_of(secret: str) -> User | None:
    return account_with_token(digest_of(secret)).first()
