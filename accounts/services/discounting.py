"""Marking the accounts whose activity counts for nobody else. They keep every right that they had."""

from collections.abc import Collection

from django.db import transaction

from accounts.actors import Actor, require
from accounts.models import Permission, User
from accounts.signals import discounts_changed


@transaction.atomic
def discount_accounts(*, actor: Actor, user_ids: Collection[int]) -> set[int]:
    """Discount these accounts and no others. Gives those for which that is a change."""
    require(actor, Permission.MODERATE)
    before, after = set(User.objects.filter(is_discounted=True).values_list("pk", flat=True)), set(user_ids)
    User.objects.filter(pk__in=after - before).update(is_discounted=True)
    User.objects.filter(pk__in=before - after).update(is_discounted=False)
    if changed := before ^ after:
        discounts_changed.send(User, user_ids=changed)
    return changed
