"""The counts and star averages that resources carry."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Count, QuerySet, Sum

from portal.core.bulk import update_rows
from portal.core.prepared import prepared
from resources.models import Rating, Resource, ShelfEntry
from resources.services.changes import lock_resources

# For sorting, a resource starts with this many middling ratings, so that one five-star does not put it first.
PRIOR_RATINGS, PRIOR_STARS = 3, 3.0


@transaction.atomic(savepoint=False)
def refresh_totals(resource_ids: Iterable[int]) -> None:
    """Count them again, leaving out discounted accounts."""
    # Locked first, or two people who rate at once would each count without the other.
    ids = lock_resources(resource_ids)
    learners, ratings = dict(_learners(ids)), {pk: totals for pk, *totals in _ratings(ids)}
    rows = []
    for pk in ids:
        count, stars = ratings.get(pk, (0, 0.0))
        rank = (stars + PRIOR_RATINGS * PRIOR_STARS) / (count + PRIOR_RATINGS)
        rows.append((learners.get(pk, 0), count, count and stars / count, count and rank, pk))
    update_rows(Resource, ["learner_count", "rating_count", "rating_mean", "rating_rank"], rows)


@prepared
def _learners(ids: list[int]) -> QuerySet[ShelfEntry, tuple[int, int]]:
    counted = ShelfEntry.objects.filter(resource__in=ids, user__is_discounted=False)
    return counted.values_list("resource").annotate(Count("pk"))


@prepared
def _ratings(ids: list[int]) -> QuerySet[Rating, tuple[int, int, float]]:
    counted = Rating.objects.filter(resource__in=ids, user__is_discounted=False)
    return counted.values_list("resource").annotate(Count("pk"), Sum("stars"))
