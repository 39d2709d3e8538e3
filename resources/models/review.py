"""Review before publication, and reports from readers."""

from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from resources.models.resources import Resource, Version

ONE_TO_FIVE = [MinValueValidator(1), MaxValueValidator(5)]
LONGEST_NOTE = 2000


class Decision(models.Model):
    """A reviewer's verdict on a version. The version's state says whether it was approved."""

    CRITERIA = {
        "educational_value": _("Educational value"),
        "scientific_accuracy": _("Scientific accuracy"),
        "technical_quality": _("Technical quality"),
        "presentation": _("Presentation"),
    }

    version = models.OneToOneField(Version, models.CASCADE, related_name="decision")
    reviewer = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    educational_value = models.PositiveSmallIntegerField(validators=ONE_TO_FIVE)
    scientific_accuracy = models.PositiveSmallIntegerField(validators=ONE_TO_FIVE)
    technical_quality = models.PositiveSmallIntegerField(validators=ONE_TO_FIVE)
    presentation = models.PositiveSmallIntegerField(validators=ONE_TO_FIVE)
    note = models.TextField(blank=True, validators=[MaxLengthValidator(LONGEST_NOTE)])
    time = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"decision on {self.version}"

    @property
    def scores(self) -> list[tuple[Promise, int]]:
        return [(label, getattr(self, name)) for name, label in self.CRITERIA.items()]


class Report(models.Model):
    """A complaint about a resource or, where there is a `quote`, about someone's written review of it."""

    class Reason(models.TextChoices):
        BROKEN = "broken", _("It does not open, or its link is dead")
        WRONG = "wrong", _("It is wrong or out of date")
        COPYRIGHT = "copyright", _("It infringes copyright")
        PRIVACY = "privacy", _("It exposes personal data")
        ABUSIVE = "abusive", _("It is abusive or spam")
        OTHER = "other", _("Something else")

    class State(models.TextChoices):
        OPEN = "open", _("Waiting")
        DISMISSED = "dismissed", _("Dismissed")
        OWNER_TOLD = "owner_told", _("The owner was told")
        TAKEN_DOWN = "taken_down", _("Taken down")
        REVIEW_REMOVED = "review_removed", _("The review was removed")

    resource = models.ForeignKey(Resource, models.CASCADE, related_name="reports")
    # The review as it read then, since its author can change it.
    quote = models.TextField(blank=True)
    quoted = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    reporter = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    reason = models.CharField(max_length=10, choices=Reason)
    details = models.TextField(blank=True, validators=[MaxLengthValidator(LONGEST_NOTE)])
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=14, choices=State, default=State.OPEN, db_index=True)
    moderator = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    note = models.TextField(blank=True, validators=[MaxLengthValidator(LONGEST_NOTE)])
    settled_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"report on {self.resource}"
