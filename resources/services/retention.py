"""Forgetting old activity, once an admin has said how long to keep it."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from accounts.actors import Actor, require_system
from portal.core.models import SiteSettings
from resources.models import Event, Notification, Rating, ShelfEntry
from resources.models.files import Playback
from resources.services.totals import refresh_totals
from resources.signals import activity_expired

# Small enough that nobody waits long to write meanwhile.
BATCH = 10_000


def forget_old_activity(*, actor: Actor) -> None:
    """What people chose to keep stays: ratings, plans, favourites and what they completed."""
    require_system(actor)
    if (days := SiteSettings.current().retention_days) is None:
        return
    before = timezone.now() - timedelta(days=days)
    rated = Rating.objects.filter(user=OuterRef("user"), resource=OuterRef("resource"))
    only_seen = ShelfEntry.objects.filter(~Exists(rated), favourite=False, planned=False, completed=False)
    _delete(Event.objects.filter(time__lt=before))
    _delete(Notification.objects.filter(time__lt=before))
    _delete(Playback.objects.filter(reported_at__lt=before))
    while forgotten := dict(only_seen.filter(last_at__lt=before).values_list("pk", "resource")[:BATCH]):
        with transaction.atomic():
            only_seen.filter(pk__in=forgotten, last_at__lt=before).delete()
            refresh_totals(set(forgotten.values()))
    with transaction.atomic():
        activity_expired.send(Event, before=before)


def _delete(rows: QuerySet) -> None:
    while rows.model.objects.filter(pk__in=rows.values("pk")[:BATCH]).delete()[0]:
        pass
