from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.actors import Actor, signed_in
from resources.models import Notification, Resource


def notifications_of(actor: Actor) -> QuerySet[Notification]:
    """Leaves out those about a resource that the actor can no longer open."""
    openable = Resource.objects.openable_by(actor).filter(pk=OuterRef("resource"))
    return (
        signed_in(actor).notifications.filter(Q(resource=None) | Exists(openable)).select_related("resource")
    )


def unread_count(actor: Actor) -> int:
    # Every page asks, and the answer is usually none, which needs no look at visibility.
    if not signed_in(actor).notifications.filter(is_read=False).exists():
        return 0
    return notifications_of(actor).filter(is_read=False).count()
