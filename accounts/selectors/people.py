from collections.abc import Collection

from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.utils.translation import gettext as _

from accounts.actors import SYSTEM, Actor, require, signed_in
from accounts.models import Permission, Role, Token, User
from portal.core.errors import NotFound

STATUSES = {
    "active": Q(is_active=True),
    "suspended": Q(is_active=False),
    "new": Q(is_active=True, last_login=None),
}


def people(actor: Actor, matching: str = "") -> QuerySet[User]:
    """Active accounts, which anyone signed in may find by name or username."""
    if actor is not SYSTEM:
        signed_in(actor)
    found = User.objects.filter(is_active=True).select_related("role").order_by("username")
    words = matching.strip()
    return found.filter(Q(name__icontains=words) | Q(username__icontains=words)) if words else found


def get_person(actor: Actor, user_id: int) -> User:
    if person := people(actor).filter(pk=user_id).first():
        return person
    raise NotFound(_("There is no such person."))


def accounts(actor: Actor, matching: str = "", role: str = "", status: str = "") -> QuerySet[User]:
    """Every account, suspended ones too, for those who manage them. `status` is one of STATUSES."""
    require(actor, Permission.MANAGE_ACCOUNTS)
    found = User.objects.select_related("role").order_by("username").filter(STATUSES.get(status, Q()))
    if role:
        found = found.filter(role=role)
    if words := matching.strip():
        return found.filter(
            Q(name__icontains=words) | Q(username__icontains=words) | Q(email__icontains=words)
        )
    return found


def get_account(actor: Actor, user_id: int) -> User:
    if account := accounts(actor).filter(pk=user_id).first():
        return account
    raise NotFound(_("There is no such account."))


def username_key(username: str) -> str:
    """Usernames that differ only in letter case or width name one account."""
    return User.normalize_username(username).lower()


def all_called(users: QuerySet[User], usernames: Collection[str]) -> QuerySet[User]:
    # SQLite lowers only ASCII letters, so a name with other capitals is also looked up as it was typed.
    either = Q(lower__in=[username_key(name) for name in usernames]) | Q(username__in=usernames)
    return users.alias(lower=Lower("username")).filter(either)


def one_called(users: QuerySet[User], username: str) -> User | None:
    return max(all_called(users, [username]), key=lambda user: user.username == username, default=None)


def verified_emails(actor: Actor) -> dict[int, str]:
    """Of accounts whose owners chose the username, in lower case: they can show whose such an account is.

    Campus sign-in keeps an address only if it is verified. One that was typed on registering shows nothing.
    """
    unchecked = accounts(actor).filter(is_self_registered=True, identities__isnull=False)
    return dict(unchecked.exclude(email="").values_list("pk", Lower("email")))


def admins(actor: Actor) -> QuerySet[User]:
    return accounts(actor).filter(role=Role.ADMIN, is_active=True)


def tokens_of(actor: Actor) -> QuerySet[Token]:
    return signed_in(actor).tokens.order_by("-pk")
