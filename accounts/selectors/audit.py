from datetime import date, datetime, time

from django.db.models import Q, QuerySet
from django.utils.timezone import make_aware

from accounts.actors import Actor, require
from accounts.models import Permission
from portal.core.models import AuditEntry


def audit_entries(
    actor: Actor,
    *,
    matching: str = "",
    actions: tuple[str, ...] = (),
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[AuditEntry]:
    """Newest first. `matching` is looked for in who acted and on what; both dates are included."""
    require(actor, Permission.MANAGE_ACCOUNTS)
    entries = AuditEntry.objects.order_by("-pk")
    if matching:
        entries = entries.filter(Q(actor__icontains=matching) | Q(target__icontains=matching))
    if actions:
        entries = entries.filter(action__in=actions)
    if since:
        entries = entries.filter(time__gte=make_aware(datetime.combine(since, time.min)))
    if until:
        entries = entries.filter(time__lte=make_aware(datetime.combine(until, time.max)))
    return entries
