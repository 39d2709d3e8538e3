"""Accounts that seem to act in concert, and what moderators made of them."""

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from resources.models import Resource


class Ring(models.Model):
    """Each screening rewrites or drops the open ones. A decided one loses only cleared members who offend anew."""

    class State(models.TextChoices):
        OPEN = "open", _("Waiting")
        CONFIRMED = "confirmed", _("Confirmed")
        CLEARED = "cleared", _("Cleared")

    state = models.CharField(max_length=9, choices=State, default=State.OPEN)
    # Moves when its members or its state do, so that nobody decides on something that they have not seen.
    revision = models.PositiveIntegerField(default=1)
    suspicion = models.FloatField()
    is_suspected = models.BooleanField()  # strongly enough to be discounted before anyone has decided
    evidence = models.JSONField()  # the engine's `Evidence`, the weightiest first
    # Of what the members did to the targets. Empty where that was imported without times.
    began_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    found_at = models.DateTimeField(default=timezone.now)
    decided_at = models.DateTimeField(null=True)
    decided_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"ring {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("groups:ring", args=[self.pk])

    @property
    def is_discounted(self) -> bool:
        if self.state == self.State.OPEN:
            return self.is_suspected
        return self.state == self.State.CONFIRMED


class RingMember(models.Model):
    ring = models.ForeignKey(Ring, models.CASCADE, related_name="members")
    user = models.OneToOneField(User, models.CASCADE, related_name="ring_member")
    is_cleared = models.BooleanField(default=False)  # singly, in a confirmed ring

    def __str__(self) -> str:
        return f"{self.user_id} in ring {self.ring_id}"


class RingTarget(models.Model):
    class Push(models.TextChoices):
        """Named as the engine names them."""

        UP = "up", _("Pushed up with top ratings")
        DOWN = "down", _("Run down with bottom ratings")
        FAVOURITES = "favourites", _("Flooded with favourites, plans or completions")
        VIEWS = "views", _("Flooded with views")

    ring = models.ForeignKey(Ring, models.CASCADE, related_name="targets")
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="+")
    push = models.CharField(max_length=10, choices=Push)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.resource_id} of ring {self.ring_id}"


class Screening(models.Model):
    """The one row that says when the accounts were last screened, and how far activity had come by then."""

    time = models.DateTimeField()
    last_event = models.BigIntegerField()
    last_rating = models.BigIntegerField()

    def __str__(self) -> str:
        return f"screening of {self.time}"
