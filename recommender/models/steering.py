"""What students say about their own recommendations."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from resources.models import Resource, Subject


class Preferences(models.Model):
    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="preferences")
    subjects = models.ManyToManyField(Subject, related_name="+")
    is_personalised = models.BooleanField(default=True)
    # What they did before this no longer shapes their own recommendations.
    reset_at = models.DateTimeField(null=True)
    changed_at = models.DateTimeField(auto_now=True)  # goals and subjects included

    def __str__(self) -> str:
        return f"preferences of {self.user_id}"


class Goal(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="goals")
    text = models.CharField(_("Learning goal"), max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text


class GoalMatch(models.Model):
    """The student has been told that this resource fits their goal."""

    goal = models.ForeignKey(Goal, models.CASCADE, related_name="matches", db_index=False)
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="+")
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["goal", "resource"], name="matched_once")]

    def __str__(self) -> str:
        return f"{self.resource_id} fits {self.goal_id}"


class GoalWatch(models.Model):
    """The one row that says how far new resources have been matched with goals."""

    revision = models.BigIntegerField(default=0)
    time = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"goals matched up to revision {self.revision}"


class Dismissal(models.Model):
    class Kind(models.TextChoices):
        NOT_INTERESTED = "not_interested", _("Not interested")
        KNOWN = "known", _("I know this")

    user = models.ForeignKey(User, models.CASCADE, related_name="dismissals", db_index=False)
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=14, choices=Kind)
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "resource"], name="dismissed_once")]

    def __str__(self) -> str:
        return f"{self.user_id} dismissed {self.resource_id}"
