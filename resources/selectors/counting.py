"""Adding up views, completions and ratings, by resource and over time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, Self

from django.db import connection, models
from django.db.models import Count, IntegerField, Min, OuterRef, Q, Subquery, Sum
from django.db.models.expressions import RawSQL
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from resources.models import Action, Event, Rating, ResourceQuerySet

MOST_MONTHS = 60


class Period(models.TextChoices):
    DAYS = "days", _("30 days")
    WEEKS = "weeks", _("26 weeks")
    ALL = "all", _("All time")


@dataclass
class Totals:
    views: int = 0
    completions: int = 0
    ratings: int = 0
    stars: float = 0

    @property
    def mean_rating(self) -> float | None:
        return round(self.stars / self.ratings, 2) if self.ratings else None


@dataclass(frozen=True)
class Counts:
    step: str  # "day", "week", "month" or "year"
    over_time: dict[date, Totals]  # by the first day of each step
    by_resource: dict[int, Totals]  # only those with anything to count

    def as_json(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "over_time": [(start.isoformat(), *astuple(totals)) for start, totals in self.over_time.items()],
            "by_resource": [(pk, *astuple(totals)) for pk, totals in self.by_resource.items()],
        }

    @classmethod
    def from_json(cls, kept: dict[str, Any]) -> Self:
        over_time = {date.fromisoformat(start): Totals(*numbers) for start, *numbers in kept["over_time"]}
        return cls(kept["step"], over_time, {pk: Totals(*numbers) for pk, *numbers in kept["by_resource"]})


def count_activity(resources: ResourceQuerySet, period: Period) -> Counts:
    """Everyone's, but for discounted accounts."""
    events = Event.objects.filter(resource__in=resources.values("pk"))
    ratings = Rating.objects.filter(resource__in=resources.values("pk"))
    unit, starts = _starts(period, resources)
    edges = [timezone.make_aware(datetime.combine(start, time.min)) for start in starts]
    if period != Period.ALL:
        events, ratings = events.filter(time__gte=edges[0]), ratings.filter(time__gte=edges[0])
    discounted = User.objects.filter(is_discounted=True).values("pk")
    counted = events.exclude(user__in=discounted)

    steps, lines = [Totals() for _start in starts], defaultdict[int, Totals](Totals)
    sql, moments = _step_of([connection.ops.adapt_datetimefield_value(edge) for edge in edges])
    step = RawSQL(f'CASE WHEN "time" IS NULL THEN -1 ELSE {sql} END', moments, IntegerField())

    def totals_of(resource_id: int, index: int) -> list[Totals]:
        return [lines[resource_id], steps[index]] if index >= 0 else [lines[resource_id]]

    seen = counted.filter(action__in=[Action.VIEW, Action.COMPLETE]).values_list("resource", step)
    for pk, index, count, completions in seen.annotate(
        Count("pk"), done=Count("pk", filter=Q(action=Action.COMPLETE))
    ):
        for each in totals_of(pk, index):
            each.views += count - completions
            each.completions += completions
    rated = ratings.exclude(user__in=discounted).values_list("resource", step)
    for pk, index, count, stars in rated.annotate(Count("pk"), Sum("stars")):
        for each in totals_of(pk, index):
            each.ratings += count
            each.stars += stars
    return Counts(unit, dict(zip(starts, steps, strict=True)), dict(lines))


def _starts(period: Period, resources: ResourceQuerySet) -> tuple[str, list[date]]:
    """The length of a step, and the first day of each step, the last of which holds today."""
    today = timezone.localdate()
    if period == Period.DAYS:
        return "day", [today - timedelta(days=back) for back in reversed(range(30))]
    if period == Period.WEEKS:
        return "week", [today - timedelta(days=today.weekday(), weeks=back) for back in reversed(range(26))]
    firsts = [resources.aggregate(first=Min(_first_time(model)))["first"] for model in (Event, Rating)]
    first = min([today, *(timezone.localdate(moment) for moment in firsts if moment)])
    months = range(first.year * 12 + first.month - 1, today.year * 12 + today.month)
    if len(months) > MOST_MONTHS:
        return "year", [date(year, 1, 1) for year in range(first.year, today.year + 1)]
    return "month", [date(month // 12, month % 12 + 1, 1) for month in months]


def _first_time(model: type[Event | Rating]) -> Subquery:
    """One look into the index for each resource, where a plain minimum would read all its rows."""
    timed = model.objects.filter(resource=OuterRef("pk"), time__isnull=False)
    return Subquery(timed.order_by("time").values("time")[:1])


def _step_of(edges: Sequence[object], offset: int = 0) -> tuple[str, list[object]]:
    """SQL and parameters for the number of a row's step, by binary search.

    On SQLite, `Trunc` would call Python for every row; and built of `Case`, this takes longer than the query.
    """
    if len(edges) == 1:
        return str(offset), []
    middle = len(edges) // 2
    (before, early), (after, late) = (
        _step_of(edges[:middle], offset),
        _step_of(edges[middle:], offset + middle),
    )
    return f'CASE WHEN "time" < %s THEN {before} ELSE {after} END', [edges[middle], *early, *late]
