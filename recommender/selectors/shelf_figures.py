"""How often each shelf is opened and completed."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.utils import timezone

from accounts.actors import Actor, require
from accounts.models import Permission
from recommender.models import Shelf, ShelfDay


@dataclass(frozen=True)
class ShelfFigures:
    shelf: Shelf
    shown: int
    opened: int
    completed: int
    opened_by_day: list[float | None]  # shares of what was shown that day

    @property
    def opened_share(self) -> float:
        return self.opened / self.shown

    @property
    def completed_share(self) -> float:
        return self.completed / self.shown


def shelf_figures(actor: Actor, days: int) -> tuple[list[date], list[ShelfFigures]]:
    """The last so many days, and each shelf that was shown in them, the most shown first."""
    require(actor, Permission.MANAGE_PORTAL)
    dates = [timezone.localdate() - timedelta(days=back) for back in reversed(range(days))]
    totals, figures = list(ShelfDay.objects.filter(day__gte=dates[0], shown__gt=0)), []
    for shelf in Shelf:
        if own := [total for total in totals if total.shelf == shelf]:
            sums = (sum(getattr(total, name) for total in own) for name in ("shown", "opened", "completed"))
            shown, opened, completed = sums
            shares = {total.day: total.opened / total.shown for total in own}
            figures.append(ShelfFigures(shelf, shown, opened, completed, [shares.get(day) for day in dates]))
    return dates, sorted(figures, key=lambda row: -row.shown)
