"""The counts and star averages that resources carry."""

from django.db.models import Aggregate, Avg, Count, F, FloatField, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from resources.models import Rating, ResourceQuerySet, ShelfEntry

# For sorting, a resource starts with this many middling ratings, so that one five-star does not put it first.
PRIOR_RATINGS, PRIOR_STARS = 3, 3.0


def refresh_totals(resources: ResourceQuerySet) -> None:
    """Count them again, leaving out discounted accounts."""
    ratings = Rating.objects.all()
    resources.update(
        learner_count=_total(ShelfEntry.objects.all(), Count("pk")),
        rating_count=_total(ratings, Count("pk")),
        rating_mean=_total(ratings, Avg("stars")),
        rating_rank=_total(
            ratings,
            (Sum(F("stars")) + PRIOR_RATINGS * PRIOR_STARS)
            / (Count("pk", output_field=FloatField()) + PRIOR_RATINGS),  # type: ignore[arg-type]
        ),
    )


def _total(rows: QuerySet, aggregate: Aggregate) -> Coalesce:
    counted = rows.filter(resource=OuterRef("pk"), user__is_discounted=False).values("resource")
    return Coalesce(Subquery(counted.annotate(total=aggregate).values("total")), 0, output_field=FloatField())
