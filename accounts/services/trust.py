"""Declaring trust. It is private, so it is neither audited nor announced."""

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor, signed_in
from accounts.models import User
from accounts.selectors.people import get_person
from portal.core.errors import Invalid
from portal.core.rates import limit_rate

MOST_TRUSTED = 200
CHANGES_A_MINUTE = 60


@transaction.atomic
def set_trust(*, actor: Actor, user_id: int, on: bool) -> User:
    user = signed_in(actor)
    limit_rate("trust", user.pk, most=CHANGES_A_MINUTE)
    person = get_person(user, user_id)
    if not on:
        user.trusts.filter(trusted=person).delete()
    elif person == user:
        raise Invalid(_("Choose someone other than yourself."))
    elif user.trusts.filter(trusted__is_active=True).exclude(trusted=person).count() >= MOST_TRUSTED:
        message = _("You can trust at most %(count)d people. Stop trusting someone first.")
        raise Invalid(message % {"count": MOST_TRUSTED})
    else:
        user.trusts.get_or_create(trusted=person)
    return person
