"""Preparing lists ahead, in shards of students, so that the day's first visit finds them ready."""

from datetime import timedelta
from itertools import batched

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.actors import Actor, require_system
from accounts.models import StudyGroup, User
from recommender.models import GroupList, Impression, Shelf, StudentLists, Taste
from recommender.selectors.situations import situations_of
from recommender.selectors.tastes import taste_states
from recommender.services.choosing import FOLLOWS, Chooser
from recommender.services.group_lists import prepare_group_list
from recommender.services.lists import store
from recommender.services.serving import live_models
from recommender.services.tastes import store_tastes, tastes_of
from resources.models import ShelfEntry

EXPECTED_BACK_WITHIN = timedelta(days=30)
SHARD = 250
GROUPS_A_SHARD = 100
BATCH = 25


def shard_bounds() -> list[tuple[int, int]]:
    """The first and last user id of each shard."""
    return _bounds(_expected(), SHARD)


def group_shard_bounds() -> list[tuple[int, int]]:
    return _bounds(_expected_groups(), GROUPS_A_SHARD)


def prepare_lists(*, actor: Actor, first_id: int, last_id: int) -> None:
    """And their tastes."""
    require_system(actor)
    trained = live_models()
    users = list(_expected().filter(pk__range=(first_id, last_id)).select_related("role"))
    for start in range(0, len(users), BATCH):
        batch = users[start : start + BATCH]
        states = taste_states([user.pk for user in batch], trained.key) if trained else {}
        chooser = Chooser(situations_of(batch))
        chosen = {shelf: chooser.shelf(shelf) for shelf in FOLLOWS if shelf != Shelf.NEW}
        chosen[Shelf.TODAY] = chooser.daily()
        rows = [
            StudentLists(user=user, shelves={shelf: lists[place] for shelf, lists in chosen.items()})
            for place, user in enumerate(batch)
        ]
        is_same_run = chooser.batch and trained and chooser.batch.trained.key == trained.key
        _store(rows, tastes_of(chooser.batch, states) if chooser.batch and is_same_run else [])


def prepare_group_lists(*, actor: Actor, first_id: int, last_id: int) -> None:
    live_models()
    for group in _expected_groups().filter(pk__range=(first_id, last_id)):
        prepare_group_list(actor=actor, group=group)


@transaction.atomic
def _store(rows: list[StudentLists], tastes: list[Taste]) -> None:
    """Someone may have come, or been deleted, while these were chosen."""
    ids = [row.pk for row in rows]
    stored = StudentLists.objects.select_for_update().filter(user__in=ids)
    shown = {pk for pk, day in stored.values_list("pk", "shown_on") if day == timezone.localdate()}
    present = set(User.objects.filter(pk__in=ids).values_list("pk", flat=True))
    store([row for row in rows if row.pk in present - shown])
    store_tastes([taste for taste in tastes if taste.pk in present])


def _bounds(rows: QuerySet, size: int) -> list[tuple[int, int]]:
    ids = list(rows.values_list("pk", flat=True))
    return [(shard[0], shard[-1]) for shard in batched(ids, size, strict=False)]


def _expected() -> QuerySet[User]:
    """Those who came lately and have not yet seen today's list. Anyone else's is chosen when they ask."""
    return _came_lately().exclude(lists__shown_on=timezone.localdate()).order_by("pk")


def _expected_groups() -> QuerySet[StudyGroup]:
    """Those that have looked at their list before, and have a member who came lately."""
    has_looked = Exists(GroupList.objects.filter(group=OuterRef("pk")))
    is_alive = Exists(_came_lately().filter(memberships__group=OuterRef("pk")))
    return StudyGroup.objects.filter(has_looked, is_alive).order_by("pk")


def _came_lately() -> QuerySet[User]:
    since, theirs = timezone.now() - EXPECTED_BACK_WITHIN, {"user": OuterRef("pk")}
    came = (
        Q(last_login__gt=since)
        | Exists(Impression.objects.filter(**theirs, day__gt=timezone.localdate(since)))
        | Exists(ShelfEntry.objects.filter(**theirs, last_at__gt=since))
    )
    return User.objects.filter(came, is_active=True)
