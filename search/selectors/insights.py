"""What people search for, and what they open afterwards."""

import hashlib
from datetime import timedelta
from typing import Any

from django.db.models import Count, QuerySet, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from accounts.actors import Actor, require
from accounts.models import Permission
from portal.core.prepared import prepared
from search.engine.query import Query
from search.models import KEPT_DAYS, Choice, SearchTally

LISTED = 50
PERIODS = (7, 30, KEPT_DAYS)


def query_key(query: Query) -> str:
    """The same for every spelling and order of the same words."""
    words = sorted(" ".join(word.atoms) for word in query.counted)
    return hashlib.sha256("\n".join(words).encode()).hexdigest()[:32]


def openers_after(query: Query) -> dict[int, int]:
    """By resource id, how many people opened it after this query. Discounted accounts do not count."""
    return dict(_openers(query_key(query)))


@prepared
def _openers(key: str) -> QuerySet[Choice, tuple[int, int]]:
    chosen = Choice.objects.filter(query=key, user__is_active=True, user__is_discounted=False)
    return chosen.values_list("resource").annotate(Count("pk"))


def insights(actor: Actor, days: int) -> dict[str, Any]:
    require(actor, Permission.MANAGE_PORTAL)
    tallies = SearchTally.objects.filter(day__gt=timezone.localdate() - timedelta(days))
    return {
        **tallies.aggregate(searches=Coalesce(Sum("searches"), 0), misses=Coalesce(Sum("misses"), 0)),
        "frequent": _largest(tallies, "searches"),
        "fruitless": _largest(tallies.filter(misses__gt=0), "misses"),
    }


def _largest(tallies: QuerySet[SearchTally], column: str) -> list[Any]:
    return list(tallies.values("text").annotate(count=Sum(column)).order_by("-count", "text")[:LISTED])
