"""What is ruled out for each of a batch of students, and what loses ground. Columns follow the ascending `ids`."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone
from scipy.sparse import csr_array

from portal.core.prepared import prepared
from recommender.engine.content import Content
from recommender.engine.daily import fading
from recommender.engine.data import NONE, Bools, Ints
from recommender.engine.sparse import matrix
from recommender.models import Dismissal, Impression, Shelf
from recommender.selectors.columns import numbers, prepared_columns
from recommender.selectors.situations import Situation
from resources.models import Resource, Share, ShelfEntry
from resources.selectors.masks import visible_among

FADES_FOR = timedelta(days=28)
UNWANTED_COUNTED = 10  # the latest that a student was not interested in
LIKE_UNWANTED_FROM = 0.3  # a cosine
UNWANTED_COST = 3.0  # in log-odds, for a resource with the very same text


def allowed_for(situations: Sequence[Situation], ids: Ints) -> Bools:
    """What each may see, less their own, the dismissed, and all that is on their shelf.

    The models know only the events that they are told: not those from before a fresh start, nor expired ones.
    """
    allowed = np.array([visible_among(situation.user, ids) for situation in situations])
    user_ids = [situation.user.pk for situation in situations]
    dismissed = np.array([(s.user.pk, pk) for s in situations for pk in s.dismissed]).reshape(-1, 2).T
    users, resources = np.hstack([_owned(user_ids), _co_edited(user_ids), dismissed, _touched(user_ids)])
    places, columns = numbers(np.array(user_ids), users), numbers(ids, resources)
    allowed[places[columns != NONE], columns[columns != NONE]] = False
    return allowed


def losses_for(situations: Sequence[Situation], ids: Ints, content: Content) -> csr_array:
    """For what was shown and ignored, and for what reads like something that they were not interested in."""
    user_ids, today = [situation.user.pk for situation in situations], timezone.localdate()
    shown = [(user, pk, (today - day).days) for user, pk, day in _shown(user_ids, today - FADES_FOR, today)]
    users, resources, days = np.array(shown).reshape(-1, 3).T
    parts: list[Any] = [(fading(days), np.searchsorted(user_ids, users), numbers(ids, resources))]
    for place, situation in enumerate(situations):
        unwanted = [pk for pk, kind in situation.dismissed.items() if kind == Dismissal.Kind.NOT_INTERESTED]
        known = numbers(ids, unwanted[-UNWANTED_COUNTED:] * situation.preferences.is_personalised)
        if len(known := known[known != NONE]):
            cosines = content.cosines(content.vectors(known)).max(axis=0)
            alike = np.flatnonzero(cosines >= LIKE_UNWANTED_FROM)
            parts.append((UNWANTED_COST * cosines[alike], np.full(len(alike), place), alike))
    losses, places, columns = map(np.concatenate, zip(*parts, strict=True))
    return matrix(losses, places, columns, (len(situations), len(ids)))


@prepared_columns("owner", "pk")
def _owned(user_ids: list[int]) -> QuerySet:
    return Resource.objects.filter(owner__in=user_ids)


@prepared_columns("user", "resource")
def _co_edited(user_ids: list[int]) -> QuerySet:
    return Share.objects.filter(user__in=user_ids, can_edit=True)


@prepared_columns("user", "resource")
def _touched(user_ids: list[int]) -> QuerySet:
    return ShelfEntry.objects.filter(user__in=user_ids)


@prepared
def _shown(user_ids: list[int], since: date, before: date) -> QuerySet:
    shown = Impression.objects.filter(user__in=user_ids, day__gte=since, day__lt=before)
    return shown.filter(shelf__in=[Shelf.TODAY, Shelf.MORE]).values_list("user", "resource", "day")
