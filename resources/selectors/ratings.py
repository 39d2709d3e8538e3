"""Ratings, and the written reviews that come with them."""

from django.db.models import F, QuerySet

from accounts.actors import Actor, active_user
from portal.core.prepared import prepared
from resources.models import Rating, Resource


def reviews_of(actor: Actor, resource: Resource) -> QuerySet[Rating]:
    """Written reviews, newest first. They carry their authors' names, so visitors get none."""
    ratings = Rating.objects.filter(resource=resource, user__is_discounted=False, user__is_active=True)
    written = ratings.exclude(comment="")
    newest_first = written.select_related("user").order_by(F("time").desc(nulls_last=True), "-pk")
    return newest_first if active_user(actor) else written.none()


review_list = prepared(reviews_of)


def own_rating(actor: Actor, resource: Resource) -> Rating | None:
    user = active_user(actor)
    return _rating(user.pk, resource.pk).first() if user else None


@prepared
def _rating(user_id: int, resource_id: int) -> QuerySet[Rating]:
    return Rating.objects.filter(user=user_id, resource=resource_id)
