"""What a student has planned, favourited, completed or touched."""

from django.db import models
from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.actors import Actor, signed_in
from portal.core.prepared import prepared
from resources.models import Resource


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
