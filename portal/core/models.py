from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _


class Job(models.Model):
    """Work that is owed. The row is the truth; the broker only wakes a worker."""

    name = models.CharField(max_length=100)
    queue = models.CharField(max_length=20)
    arguments = models.TextField(default="{}")  # canonical JSON, so that equal jobs compare equal
    is_periodic = models.BooleanField(default=False)
    # When a worker may take it. Claiming moves this to the end of the lease.
    due_at = models.DateTimeField(default=timezone.now)
    nudged_at = models.DateTimeField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    has_failed = models.BooleanField(default=False)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["queue", "due_at"]), models.Index(fields=["name", "arguments"])]
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(is_periodic=True), name="one_periodic_job"
            )
        ]

    def __str__(self) -> str:
        return f"{self.name} {self.arguments}"


class Heartbeat(models.Model):
    """When a worker or scheduler last showed that it lives."""

    process = models.CharField(max_length=300, primary_key=True)
    duty = models.CharField(max_length=20)  # a queue's name, or "scheduler"
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.process


class AuditEntry(models.Model):
    """Names are copied rather than linked, so that an entry outlives what it speaks of."""

    time = models.DateTimeField(default=timezone.now, db_index=True)
    actor = models.CharField(max_length=150, db_index=True)
    action = models.CharField(max_length=60, db_index=True)
    target = models.CharField(max_length=300, blank=True)
    details = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"{self.actor} {self.action} {self.target}"


class Counter(models.Model):
    name = models.CharField(max_length=40, primary_key=True)
    value = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return self.name


class CommonSetting(models.Model):
    """Something that every host must be given alike, as the first of them had it."""

    name = models.CharField(max_length=40, primary_key=True)
    value = models.TextField()  # never a secret itself

    def __str__(self) -> str:
        return self.name


class SiteSettings(models.Model):
    """The one row of choices that admins make in the portal."""

    registration_open = models.BooleanField(
        _("Let people create their own accounts"),
        default=False,
        help_text=_("Anyone who can reach the portal can then become a student and see campus resources."),
    )
    review_required = models.BooleanField(
        _("Review resources before they are published"),
        default=False,
        help_text=_(
            "New resources and new versions wait for a reviewer. The last approved version stays live. "
            "Turning this off publishes what is waiting."
        ),
    )
    retention_days = models.PositiveIntegerField(
        _("Days to keep activity"),
        null=True,
        blank=True,
        validators=[MinValueValidator(30), MaxValueValidator(36_500)],
        help_text=_(
            "Older views, searches and notifications are deleted for good. Ratings and what people put on their "
            "shelves stay. Leave it empty to keep everything."
        ),
    )
    setup_issued_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return "site settings"

    @classmethod
    def current(cls) -> SiteSettings:
        return cls.objects.filter(pk=1).first() or cls(pk=1)


class Branding(models.Model):
    """The one row with the university's name, logo and colour. Here, every host and every backup has them."""

    OWN_COLOUR = "#12605c"

    name = models.CharField(_("Name of the university"), max_length=60, blank=True)
    name_zh = models.CharField(_("Its name in Chinese"), max_length=60, blank=True)
    colour = models.CharField(
        _("Colour"),
        max_length=7,
        default=OWN_COLOUR,
        validators=[RegexValidator(r"\A#[0-9a-f]{6}\Z", _("Write a colour like #12605c."))],
    )
    # PNG in base64.
    logo = models.TextField(blank=True)
    icon = models.TextField(blank=True)
    # New at each change. It is in the addresses of the logo and the colours, so browsers may keep those.
    stamp = models.CharField(max_length=16, blank=True)

    def __str__(self) -> str:
        return self.university or "Studyshelf"

    @classmethod
    def current(cls) -> Branding:
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    @property
    def university(self) -> str:
        return self.name_zh if self.name_zh and (not self.name or get_language() == "zh-hans") else self.name
