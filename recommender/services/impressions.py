"""What was shown on which shelf, and what came of it."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from accounts.actors import Actor, require_system, signed_in
from accounts.models import User
from portal.core.outages import in_passing
from portal.core.prepared import prepared
from portal.core.tallies import add_to, note
from recommender.models import Impression, ShelfDay
from resources.models import Action, Resource

KEPT_FOR = timedelta(days=30)
# A page that was left open overnight still leads to what it shows.
OPENED_WITHIN = timedelta(days=1)


def record_impressions(*, actor: Actor, shown: Iterable[tuple[str, int]]) -> None:
    """Pairs of shelf and resource id. Each counts once a day, so seeing a page again writes nothing."""
    user, today, pairs = signed_in(actor), timezone.localdate(), set(shown)
    if not pairs or not (new := pairs - set(_shown_on(user.pk, today))):
        return
    with in_passing():
        rows = [
            {"user_id": user.pk, "day": today, "shelf": str(shelf), "resource_id": pk}
            for shelf, pk in sorted(new)
        ]
        note(Impression, rows)
        _count(user, "shown", ((today, shelf) for shelf, _ in new))


def record_outcome(*, actor: Actor, resource: Resource, action: Action) -> None:
    """Credit each shelf's latest showing of the resource."""
    if action not in (Action.VIEW, Action.COMPLETE):
        return
    user, (outcome, within) = (
        signed_in(actor),
        ("opened", OPENED_WITHIN) if action == Action.VIEW else ("completed", KEPT_FOR),
    )
    shown = _showings(user.pk, resource.pk, timezone.localdate() - within)
    latest = {impression.shelf: impression for impression in shown}.values()
    if credited := [impression for impression in latest if not getattr(impression, outcome)]:
        Impression.objects.filter(pk__in=[impression.pk for impression in credited]).update(**{outcome: True})
        _count(user, outcome, ((impression.day, impression.shelf) for impression in credited))


def forget_old_impressions(*, actor: Actor, before: datetime | None = None) -> None:
    require_system(actor)
    Impression.objects.filter(day__lt=timezone.localdate(before or timezone.now() - KEPT_FOR)).delete()


def _count(user: User, column: str, places: Iterable[tuple[date, str]]) -> None:
    if user.is_discounted:
        return
    # In one order, so that two requests never wait for each other's rows.
    counts = sorted(Counter(places).items())
    rows = [{"day": day, "shelf": str(shelf), column: count} for (day, shelf), count in counts]
    add_to(ShelfDay, ["day", "shelf"], rows)


@prepared
def _shown_on(user_id: int, day: date) -> QuerySet[Impression, tuple[str, int]]:
    return Impression.objects.filter(user=user_id, day=day).values_list("shelf", "resource")


@prepared
def _showings(user_id: int, resource_id: int, since: date) -> QuerySet[Impression]:
    return Impression.objects.filter(user=user_id, day__gte=since, resource=resource_id).order_by("day")
