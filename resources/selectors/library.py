"""A person's own lists: their shelf, their resources, their trash, and the reviews they can read."""

from django.db import models
from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.actors import Actor, active_user, can, signed_in
from accounts.models import Permission
from portal.core.prepared import prepared
from resources.models import Rating, Resource, ResourceQuerySet


class Shelf(models.TextChoices):
    PLAN = "plan", _("Plan")
    FAVOURITES = "favourites", _("Favourites")
    COMPLETED = "completed", _("Completed")
    HISTORY = "history", _("History")


SHELF_MARKS = {Shelf.PLAN: "planned", Shelf.FAVOURITES: "favourite", Shelf.COMPLETED: "completed"}


@prepared
def shelf_of(actor: Actor, shelf: Shelf) -> QuerySet[Resource, int]:
    """Ids, the most recently touched first."""
    mark = {f"entries__{SHELF_MARKS[shelf]}": True} if shelf != Shelf.HISTORY else {}
    resources = Resource.objects.visible_to(actor).filter(entries__user=signed_in(actor), **mark)
    ordered = resources.order_by(F("entries__last_at").desc(nulls_last=True), "-entries__pk")
    return ordered.values_list("pk", flat=True)


def own_resources(actor: Actor, matching: str = "") -> ResourceQuerySet:
    """Those the actor owns or co-edits, last changed first."""
    resources = Resource.objects.edited_by(actor).filter(trashed_at=None).order_by("-updated_at", "-pk")
    return resources.filter(title__icontains=matching.strip())


def trash_of(actor: Actor) -> ResourceQuerySet:
    trash = Resource.objects.filter(trashed_at__isnull=False).order_by("-trashed_at")
    if can(actor, Permission.MANAGE_RESOURCES):
        return trash
    return trash.filter(owner=user) if (user := active_user(actor)) else trash.none()


def reviews_of(actor: Actor, resource: Resource) -> QuerySet[Rating]:
    """Written reviews, newest first. They carry their authors' names, so visitors get none."""
    ratings = Rating.objects.filter(resource=resource, user__is_discounted=False, user__is_active=True)
    written = ratings.exclude(comment="")
    return written.select_related("user").order_by("-time", "-pk") if active_user(actor) else written.none()


review_list = prepared(reviews_of)


def own_rating(actor: Actor, resource: Resource) -> Rating | None:
    user = active_user(actor)
    return _rating(user.pk, resource.pk).first() if user else None


@prepared
def _rating(user_id: int, resource_id: int) -> QuerySet[Rating]:
    return Rating.objects.filter(user=user_id, resource=resource_id)


def controlled_resources(actor: Actor, matching: str) -> ResourceQuerySet:
    """Those whose sharing the actor decides, by a part of the title."""
    resources = (
        Resource.objects.openable_by(actor).filter(title__icontains=matching.strip()).order_by("title")
    )
    return resources if can(actor, Permission.MANAGE_RESOURCES) else resources.filter(owner=signed_in(actor))
