import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User


class Run(models.Model):
    """One training of all the models, and the lists prepared after it."""

    class State(models.TextChoices):
        TRAINING = "training", _("Training")
        LIVE = "live", _("Live")
        RETIRED = "retired", _("Replaced")
        REFUSED = "refused", _("Worse than the live run")
        FAILED = "failed", _("Failed")
        DAMAGED = "damaged", _("Files damaged")
        CANCELLED = "cancelled", _("Stopped for a newer run")

    class Stage(models.TextChoices):
        GATHER = "gather", _("Reading the data")
        FIT = "fit", _("Training the models")
        JUDGE = "judge", _("Comparing it with the live run")
        LISTS = "lists", _("Preparing students’ lists")

    # How many of the newest uploads are recommended without waiting for a run. More make the run stale.
    MOST_UPLOADS = 500
    TEXTS_A_SHARD = 5000
    LARGE_FROM = 50_000  # events and ratings; with fewer, handing work over costs more than it saves

    # Names its folder of model files. Unlike an id, it never comes round again after a restore.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    state = models.CharField(max_length=9, choices=State, default=State.TRAINING)
    started_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    published_at = models.DateTimeField(null=True)  # when it last went live
    finished_at = models.DateTimeField(null=True)
    is_forced = models.BooleanField(default=False)  # to go live even if it is worse
    prepares_lists = models.BooleanField(default=True)
    has_files = models.BooleanField(default=True)
    # The steps that have been asked for and are still owed, each its stage and any arguments: "fit daily".
    steps = models.JSONField(default=list)
    facts = models.JSONField(default=dict)  # how far the portal's data had come when it started
    report = models.JSONField(default=dict)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["state"], condition=models.Q(state="live"), name="one_live_run")
        ]

    def __str__(self) -> str:
        return f"run {self.pk}"

    @property
    def folder(self) -> str:
        return f"models/{self.key.hex}"

    @property
    def stage(self) -> Stage | None:
        return self.Stage(self.steps[0].split()[0]) if self.steps else None

    @property
    def text_shards(self) -> range:
        """Each is a range of resource ids, the same from run to run."""
        return range(-(-self.facts["resources"] // self.TEXTS_A_SHARD))

    @property
    def is_large(self) -> bool:
        return self.facts["events"] + self.facts["ratings"] >= self.LARGE_FROM

    @property
    def seconds(self) -> float | None:
        return (self.finished_at - self.started_at).total_seconds() if self.finished_at else None

    @property
    def can_go_live(self) -> bool:
        return self.has_files and self.state in (self.State.RETIRED, self.State.REFUSED)


class Comparisons(models.Model):
    """The one row of admins' judgements of behaviours: a number for each of the engine's `ahp.PAIRS`."""

    values = models.JSONField()
    changed_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return str(self.values)


class Evaluation(models.Model):
    """A comparison of all methods on the portal's own data."""

    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    progress = models.FloatField(default=0)
    report = models.JSONField(default=dict)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"evaluation {self.pk}"
