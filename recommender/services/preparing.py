"""Preparing lists ahead, in shards of students, so that the day's first visit finds them ready."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.actors import Actor, require_system
from accounts.models import User
from recommender.models import Impression, Shelf, StudentLists
from recommender.selectors.situations import situations_of
from recommender.services.choosing import FOLLOWS, Chooser
from recommender.services.lists import store
from resources.models import ShelfEntry

EXPECTED_BACK_WITHIN = timedelta(days=30)
SHARD = 250
BATCH = 25


def shard_bounds() -> list[tuple[int, int]]:
    """The first and last user id of each shard."""
    ids = list(_expected().values_list("pk", flat=True))
    return [(shard[0], shard[-1]) for shard in (ids[n : n + SHARD] for n in range(0, len(ids), SHARD))]


def prepare_lists(*, actor: Actor, first_id: int, last_id: int) -> None:
    require_system(actor)
    users = list(_expected().filter(pk__range=(first_id, last_id)).select_related("role"))
    for start in range(0, len(users), BATCH):
        batch = users[start : start + BATCH]
        chooser = Chooser(situations_of(batch))
        chosen = {shelf: chooser.shelf(shelf) for shelf in FOLLOWS if shelf != Shelf.NEW}
        chosen[Shelf.TODAY] = chooser.daily()
        rows = [
            StudentLists(user=user, shelves={shelf: lists[place] for shelf, lists in chosen.items()})
            for place, user in enumerate(batch)
        ]
        with transaction.atomic():
            # Someone may have come, or been deleted, while these were chosen.
            stored = StudentLists.objects.select_for_update().filter(user__in=batch)
            shown = {pk for pk, day in stored.values_list("pk", "shown_on") if day == timezone.localdate()}
            wanted = (
                set(User.objects.filter(pk__in=[row.pk for row in rows]).values_list("pk", flat=True)) - shown
            )
            store([row for row in rows if row.pk in wanted])


def _expected() -> QuerySet[User]:
    """Those who came lately and have not yet seen today's list. Anyone else's is chosen when they ask."""
    since, theirs = timezone.now() - EXPECTED_BACK_WITHIN, {"user": OuterRef("pk")}
    came = (
        Q(last_login__gt=since)
        | Exists(Impression.objects.filter(**theirs, day__gt=timezone.localdate(since)))
        | Exists(ShelfEntry.objects.filter(**theirs, last_at__gt=since))
    )
    return (
        User.objects.filter(came, is_active=True).exclude(lists__shown_on=timezone.localdate()).order_by("pk")
    )
