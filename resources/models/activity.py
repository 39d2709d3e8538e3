from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from resources.models.resources import Resource


class Action(models.IntegerChoices):
    """Numbered as the recommender's engine numbers them."""

    VIEW = 0
    FAVOURITE = 1
    PLAN = 2
    COMPLETE = 3


class Event(models.Model):
    """Something that a user did. Imported events may have no time; their ids then give their order."""

    user = models.ForeignKey(User, models.CASCADE, related_name="events")
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="events", db_index=False)
    action = models.PositiveSmallIntegerField(choices=Action)
    time = models.DateTimeField(null=True)

    class Meta:
        # Statistics read the index alone, so it holds all that they count by.
        indexes = [models.Index(fields=["resource", "time", "action", "user"], name="event_by_resource")]

    def __str__(self) -> str:
        return f"{self.user_id} {self.get_action_display()} {self.resource_id}"


class ShelfEntry(models.Model):
    """Where one user stands with one resource. There is a row for whatever they have touched or rated."""

    user = models.ForeignKey(User, models.CASCADE, related_name="shelf", db_index=False)
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="entries", db_index=False)
    opened = models.BooleanField(default=False)
    favourite = models.BooleanField(default=False)
    planned = models.BooleanField(default=False)
    completed = models.BooleanField(default=False)
    # Both are empty where the activity was imported without times.
    first_at = models.DateTimeField(null=True)
    last_at = models.DateTimeField(null=True)
    seen_version = models.PositiveIntegerField(default=1)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "resource"], name="shelved_once")]
        # A resource's count of learners and an assignment's progress read the index alone.
        indexes = [models.Index(fields=["resource", "user", "opened", "completed"], name="entry_by_resource")]

    def __str__(self) -> str:
        return f"{self.user_id} with {self.resource_id}"


class Rating(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="ratings", db_index=False)
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="ratings")
    # Whole stars from a page; an import from another scale may fall between them.
    stars = models.FloatField(_("Stars"), validators=[MinValueValidator(1), MaxValueValidator(5)])
    comment = models.TextField(_("Your review"), blank=True, validators=[MaxLengthValidator(1000)])
    time = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "resource"], name="rated_once")]
        indexes = [models.Index(fields=["resource", "time", "user", "stars"], name="rating_by_resource")]

    def __str__(self) -> str:
        return f"{self.user_id} gave {self.resource_id} {self.stars}"
