"""The account behind a request. Its role comes in the same query, since every page asks what the user may do."""

from django.contrib.sessions.models import Session
from django.db.models import QuerySet

from accounts.models import User
from portal.core.prepared import now, prepared


@prepared
def live_session(key: str | None) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now())


@prepared
def account_of(user_id: int) -> QuerySet[User]:
    return _active().filter(pk=user_id)


@prepared
def account_with_token(digest: str) -> QuerySet[User]:
    return _active().filter(tokens__digest=digest, tokens__expires_at__gt=now())


def _active() -> QuerySet[User]:
    return User.objects.filter(is_active=True).select_related("role")
