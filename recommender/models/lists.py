from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from resources.models import Resource


class Shelf(models.TextChoices):
    """The places where something is recommended."""

    TODAY = "today", _("Today’s list")
    MORE = "more", _("More for you")
    CONTINUE = "continue", _("Continue learning")
    UP_NEXT = "up-next", _("Up next")
    NEW = "new", _("New for you")
    TRUSTED = "trusted", _("Liked by people you trust")
    ALIKE = "alike", _("Students like you")
    RATED = "rated", _("You may rate these highly")
    SIMILAR = "similar", _("Similar resources")


class StudentLists(models.Model):
    """What was last chosen for one student. It is filtered by what they may see whenever it is shown."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="lists")
    # By shelf: {"picks": [...], "stamp": what they were chosen from}. Today's picks go on into "More".
    shelves = models.JSONField(default=dict)
    shown_on = models.DateField(null=True)  # the day whose list this is; empty until it is first shown

    def __str__(self) -> str:
        return f"lists of {self.user_id}"


class Taste(models.Model):
    """What the rating model last made of one student, from which any estimate of theirs takes a moment."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="taste")
    stamp = models.BigIntegerField()  # a digest of what it was worked out from
    parts = models.JSONField()

    def __str__(self) -> str:
        return f"taste of {self.user_id}"


class Impression(models.Model):
    """A resource stood on a student's shelf on some day."""

    user = models.ForeignKey(User, models.CASCADE, related_name="impressions", db_index=False)
    day = models.DateField(db_index=True)
    shelf = models.CharField(max_length=8, choices=Shelf)
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="+")
    opened = models.BooleanField(default=False)
    completed = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "day", "shelf", "resource"], name="shown_once")
        ]

    def __str__(self) -> str:
        return f"{self.resource_id} on {self.shelf} for {self.user_id}"


class ShelfDay(models.Model):
    """Totals of one day's impressions, which outlast them and name nobody."""

    day = models.DateField()
    shelf = models.CharField(max_length=8, choices=Shelf)
    shown = models.PositiveIntegerField(default=0)
    opened = models.PositiveIntegerField(default=0)
    completed = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "shelf"], name="one_total_a_day")]

    def __str__(self) -> str:
        return f"{self.shelf} on {self.day}"
