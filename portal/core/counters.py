"""Numbers in the database that tell every process when its caches are out of date."""

from django.db.models import F

from portal.core.models import Counter

# Moves whenever `visible_to` may answer differently for anyone, other than by a release time passing.
VISIBILITY = "visibility"


def bump(name: str) -> None:
    """Call inside the transaction that makes the change."""
    if not Counter.objects.filter(name=name).update(value=F("value") + 1):
        Counter.objects.get_or_create(name=name)
        bump(name)


def read(name: str) -> int:
    return Counter.objects.filter(name=name).values_list("value", flat=True).first() or 0
