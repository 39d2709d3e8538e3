"""What a teacher says about a resource. The resource shows it; each version keeps a copy."""

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, URLValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from resources.models.files import StoredFile
from resources.models.subjects import Subject

MOST_TAGS = 30
LONGEST_TAG = 100


class ResourceType(models.TextChoices):
    MATERIAL = "material", _("Course material")
    TOOL = "tool", _("Tools")
    EXERCISE = "exercise", _("Exercises and tests")
    TRAINING = "training", _("Practical training")
    PAPER = "paper", _("Research papers")
    CASE = "case", _("Multimedia cases")


class Level(models.TextChoices):
    INTRODUCTORY = "introductory", _("Introductory")
    INTERMEDIATE = "intermediate", _("Intermediate")
    ADVANCED = "advanced", _("Advanced")


class Language(models.TextChoices):
    ENGLISH = "en", _("English")
    CHINESE = "zh", _("Chinese")
    OTHER = "other", _("Another language")


class Licence(models.TextChoices):
    RESERVED = "reserved", _("All rights reserved")
    CC_BY = "cc-by", "CC BY 4.0"
    CC_BY_SA = "cc-by-sa", "CC BY-SA 4.0"
    CC_BY_NC = "cc-by-nc", "CC BY-NC 4.0"
    CC_BY_NC_SA = "cc-by-nc-sa", "CC BY-NC-SA 4.0"
    CC0 = "cc0", _("Public domain (CC0)")


# The choices that lists are filtered by. Arrays hold a choice as its place in CODES; 0 is for none.
FILTERS: dict[str, type[models.TextChoices]] = {"type": ResourceType, "level": Level, "language": Language}
CODES = {name: ["", *choices.values] for name, choices in FILTERS.items()}


def validate_tags(tags: list[str]) -> None:
    if len(tags) > MOST_TAGS or any(len(tag) > LONGEST_TAG for tag in tags):
        message = _("Use at most %(count)d tags, of up to %(length)d characters each.")
        raise ValidationError(message, params={"count": MOST_TAGS, "length": LONGEST_TAG})


class Details(models.Model):
    title = models.CharField(_("Title"), max_length=300)
    description = models.TextField(_("Description"), blank=True, validators=[MaxLengthValidator(100_000)])
    type = models.CharField(_("Type"), max_length=10, choices=ResourceType, default=ResourceType.MATERIAL)
    subject = models.ForeignKey(
        Subject, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("Subject")
    )
    tags = models.JSONField(_("Tags"), default=list, blank=True, validators=[validate_tags])
    level = models.CharField(_("Level"), max_length=12, choices=Level, blank=True)
    language = models.CharField(_("Language"), max_length=5, choices=Language, blank=True)
    licence = models.CharField(_("Licence"), max_length=12, choices=Licence, blank=True)
    url = models.CharField(
        _("Link"), max_length=2000, blank=True, validators=[URLValidator(["http", "https"])]
    )
    body = models.TextField(_("Page text"), blank=True, validators=[MaxLengthValidator(500_000)])
    file = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="%(class)ss")
    file_name = models.CharField(_("File"), max_length=255, blank=True)

    class Meta:
        abstract = True

    def details(self) -> dict[str, object]:
        """Keyword arguments that give another row the same details."""
        return {field.attname: getattr(self, field.attname) for field in Details._meta.fields}
