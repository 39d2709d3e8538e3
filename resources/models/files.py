from django.db import models
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from resources.formats.contents import Problem
from resources.formats.kinds import Kind, kind_of

EXPLANATIONS: dict[str, str] = {
    Problem.ENCRYPTED: gettext_noop(
        "“%(name)s” is protected by a password, so it cannot be shown or searched. Upload a copy without one."
    ),
    Problem.SCANNED: gettext_noop(
        "“%(name)s” holds only pictures of its pages, as a scan does, so search and screen readers find no text "
        "in it. Run text recognition (OCR) on it, then upload it again."
    ),
    Problem.DAMAGED: gettext_noop(
        "“%(name)s” is damaged, or is not what its name says, so it cannot be shown or searched. "
        "Save it again from its program, then upload it again."
    ),
    Problem.EMPTY: gettext_noop("“%(name)s” holds no text, so search finds it only by its details."),
    Problem.ENCODING: gettext_noop(
        "“%(name)s” cannot be read as text, so it cannot be shown or searched. Save it as UTF-8."
    ),
    Problem.OLD_FORMAT: gettext_noop(
        "“%(name)s” is in a format that cannot be shown or searched. Save it as PDF, DOCX, PPTX or XLSX."
    ),
    Problem.TOO_SLOW: gettext_noop(
        "“%(name)s” takes too long to read, so it cannot be shown or searched. Split it into smaller files."
    ),
    Problem.TOO_BIG: gettext_noop(
        "“%(name)s” takes too much memory to read, so it cannot be shown or searched. Make it smaller, or split it."
    ),
    Problem.CUT: gettext_noop(
        "“%(name)s” is so long that only its beginning can be searched. Split it into smaller files."
    ),
}


class StoredFile(models.Model):
    """Bytes in storage, named by their hash and shared by every version that holds them."""

    sha256 = models.CharField(max_length=64)
    suffix = models.CharField(max_length=20, blank=True)  # lower case, without the dot; says how to read it
    size = models.BigIntegerField()
    stored_at = models.DateTimeField(default=timezone.now)  # when it was last uploaded

    # What a worker finds in it.
    is_read = models.BooleanField(default=False)
    problem = models.CharField(max_length=12, blank=True)  # a key of EXPLANATIONS
    page_count = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(null=True)
    has_thumbnail = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sha256", "suffix"], name="stored_once")]

    def __str__(self) -> str:
        return self.storage_name

    @property
    def storage_name(self) -> str:
        return f"{self.sha256[:2]}/{self.sha256}"

    @property
    def previews_folder(self) -> str:
        return f"previews/{self.storage_name}-{self.kind}"

    @property
    def kind(self) -> Kind:
        return kind_of(self.suffix)

    @property
    def has_numbered_pages(self) -> bool:
        """Whether a TextPage's number is a page or slide that the author would recognise."""
        return self.kind in (Kind.PDF, Kind.SLIDES)

    def explain_problem(self, name: str) -> str:
        return gettext(EXPLANATIONS[self.problem]) % {"name": name} if self.problem else ""


class TextPage(models.Model):
    """Text taken from a file. `number` counts from 1: a PDF's page or a slide, else just a part."""

    file = models.ForeignKey(StoredFile, models.CASCADE, related_name="text_pages")
    number = models.PositiveIntegerField()
    text = models.TextField()
    html = models.TextField(blank=True, default="")  # the same for the reader, already made safe

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["file", "number"], name="page_once")]

    def __str__(self) -> str:
        return f"{self.file} page {self.number}"


class Playback(models.Model):
    """How far one user has got in a resource's video or audio."""

    user = models.ForeignKey("accounts.User", models.CASCADE, related_name="+", db_index=False)
    resource = models.ForeignKey("resources.Resource", models.CASCADE, related_name="+")
    file = models.ForeignKey(StoredFile, models.CASCADE, related_name="+")
    position = models.FloatField(default=0)
    # What was really played: [from, to] in seconds, in order and apart.
    spans = models.JSONField(default=list)
    is_finished = models.BooleanField(default=False)
    reported_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "resource", "file"], name="played_once")]

    def __str__(self) -> str:
        return f"{self.user_id} at {self.position:.0f} s of {self.resource_id}"

    @property
    def seconds_played(self) -> float:
        return sum(end - start for start, end in self.spans)
