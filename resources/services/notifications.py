from collections.abc import Iterable

from accounts.actors import Actor, signed_in
from resources.models import Notification, Resource


def notify(
    user_ids: Iterable[int],
    message: str,
    *,
    resource: Resource | None = None,
    link: str = "",
    **values: object,
) -> None:
    """Tell people something, as part of the caller's transaction. The same news, still unread, is not repeated.

    Mark `message` with `gettext_noop`. `%(title)s` in it is the resource's title when it is read, and a
    notification about a resource shows only while its reader can open that.
    """
    if not (recipients := set(user_ids)):
        return
    news = {"resource": resource, "message": message, "values": values}
    news["link"] = link or (resource.get_absolute_url() if resource else "/")
    told = Notification.objects.filter(user__in=recipients, is_read=False, **news).values_list(
        "user", flat=True
    )
    Notification.objects.bulk_create(Notification(user_id=user, **news) for user in recipients - set(told))


def mark_notifications_read(*, actor: Actor, ids: Iterable[int]) -> None:
    signed_in(actor).notifications.filter(pk__in=list(ids), is_read=False).update(is_read=True)
