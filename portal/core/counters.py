"""Numbers in the database that tell every process when its caches are out of date."""

from django.db.models import QuerySet

from portal.core.models import Counter
from portal.core.prepared import prepared
from portal.core.tallies import add_to

# Moves whenever `visible_to` may answer differently for anyone, other than by a release time passing.
VISIBILITY = "visibility"


def bump(name: str) -> None:
    """Call inside the transaction that makes the change."""
    add_to(Counter, ["name"], [{"name": name, "value": 1}])


def read(name: str) -> int:
    return _value(name).first() or 0


@prepared
def _value(name: str) -> QuerySet[Counter, int]:
    return Counter.objects.filter(name=name).values_list("value", flat=True)
