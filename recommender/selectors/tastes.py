"""A student's stored taste, and what tells whether it still holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID
from zlib import crc32

import numpy as np
from django.db.models import Count, F, FloatField, OuterRef, QuerySet, Subquery, Sum
from django.db.models.aggregates import Aggregate

from accounts.models import Trust, User
from portal.core.prepared import prepared
from recommender.engine.robust_mf import Raters, RobustMF
from recommender.engine.sparse import from_rows
from resources.models import Rating, ShelfEntry


@dataclass(frozen=True)
class TasteState:
    rated: dict[int, float]
    stamp: int  # moves with the run, their ratings, trust and steering, and when their history doubles
    parts: dict | None  # the stored taste, if it bears that stamp


def taste_states(user_ids: Sequence[int], run: UUID) -> dict[int, TasteState]:
    """Two queries."""
    rated: dict[int, dict[int, float]] = {pk: {} for pk in user_ids}
    for user, resource, stars in _ratings(list(user_ids)):
        rated[user][resource] = stars
    states = {}
    for pk, stored_stamp, parts, steered, touched, trust in _facts(list(user_ids)):
        source = run, sorted(rated[pk].items()), steered, (touched or 0).bit_length(), round(trust or 0, 3)
        stamp = crc32(repr(source).encode())
        states[pk] = TasteState(rated[pk], stamp, parts if stamp == stored_stamp else None)
    return states


def as_parts(raters: Raters, place: int) -> dict:
    neighbours = raters.neighbours
    own = slice(*neighbours.indptr[place : place + 2])
    return {
        "row": raters.rows[place].astype(float).round(6).tolist(),
        "neighbours": neighbours.indices[own].tolist(),
        "weights": neighbours.data[own].astype(float).round(6).tolist(),
    }


def estimate_from(parts: dict, model: RobustMF, resource: int) -> float:
    users, shape = np.array(parts["neighbours"], int), (1, len(model.standing))
    rater = Raters(np.array([parts["row"]]), from_rows(np.array(parts["weights"]), 0 * users, users, shape))
    return float(model.estimate_for(rater, np.array([0]), np.array([resource]))[0])


@prepared
def _ratings(user_ids: list[int]) -> QuerySet:
    return Rating.objects.filter(user__in=user_ids).values_list("user", "resource", "stars")


@prepared
def _facts(user_ids: list[int]) -> QuerySet:
    def total(rows: QuerySet, aggregate: Aggregate) -> Subquery:
        return Subquery(rows.filter(user=OuterRef("pk")).values("user").annotate(n=aggregate).values("n"))

    return User.objects.filter(pk__in=user_ids).values_list(
        "pk",
        "taste__stamp",
        "taste__parts",
        "preferences__changed_at",
        total(ShelfEntry.objects.all(), Count("user")),
        total(Trust.objects.all(), Sum(F("trusted") * F("weight"), output_field=FloatField())),
    )
