from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from resources.models import Resource

LONGEST_KEPT = 200  # characters of a query
KEPT_DAYS = 180


class SynonymRule(models.Model):
    """One line in the syntax of `engine.synonyms`."""

    text = models.CharField(_("Words that mean the same"), max_length=500, unique=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.text


class SearchTally(models.Model):
    """How often something was searched for on a day. Who searched is not kept."""

    day = models.DateField()
    text = models.CharField(max_length=LONGEST_KEPT)
    searches = models.PositiveIntegerField(default=0)
    misses = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "text"], name="tallied_once_a_day")]

    def __str__(self) -> str:
        return self.text


class Choice(models.Model):
    """A person opened a result. However often they do, it counts once."""

    query = models.CharField(max_length=32)  # a hash of its terms
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["query", "resource", "user"], name="chosen_once")]

    def __str__(self) -> str:
        return f"{self.user} chose {self.resource}"
