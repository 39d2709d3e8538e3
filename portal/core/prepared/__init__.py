"""Querysets that are built once. Django takes ten times as long to build a page's query as the database to run it.

    @prepared
    def _entries(user: User, resource_ids: list[int]) -> QuerySet[ShelfEntry]:
        return ShelfEntry.objects.filter(user=user, resource__in=resource_ids)

The function is run with stand-ins for its arguments, and its SQL is kept; a call only puts the real values in. So the
function must hand each whole number, text, date, list of ids and model instance to a filter as it is, and read nothing
else that varies: the time comes from `now()`, and a day from an argument. Any other argument (a flag, a choice, None)
may steer it, and gets SQL of its own. Nothing that the database answers is kept.
"""

from portal.core.prepared.rows import Rows, prepared
from portal.core.prepared.stand_ins import now

__all__ = ["Rows", "now", "prepared"]
