from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.actors import Actor, signed_in
from portal.core.prepared import prepared
from resources.models import Notification, Resource


@prepared
def notifications_of(actor: Actor) -> QuerySet[Notification]:
    return _readable(actor).select_related("resource")


def unread_count(actor: Actor) -> int:
    return _unread(actor).count()


@prepared
def _unread(actor: Actor) -> QuerySet[Notification, int]:
    return _readable(actor).filter(is_read=False).order_by().values_list("pk", flat=True)


def _readable(actor: Actor) -> QuerySet[Notification]:
    """Leaves out those about a resource that the actor can no longer open."""
    openable = Resource.objects.openable_by(actor).filter(pk=OuterRef("resource"))
    return Notification.objects.filter(Q(resource=None) | Exists(openable), user=signed_in(actor))
