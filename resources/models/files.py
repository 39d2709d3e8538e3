from django.db import models
from django.utils import timezone


class StoredFile(models.Model):
    """Bytes in storage, named by their hash and shared by every version that holds them."""

    sha256 = models.CharField(max_length=64)
    suffix = models.CharField(max_length=20, blank=True)  # lower case, without the dot; says how to read it
    size = models.BigIntegerField()
    stored_at = models.DateTimeField(default=timezone.now)
    has_thumbnail = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sha256", "suffix"], name="stored_once")]

    def __str__(self) -> str:
        return self.storage_name

    @property
    def storage_name(self) -> str:
        return f"{self.sha256[:2]}/{self.sha256}"


class TextPage(models.Model):
    """Text taken from a file. `number` counts from 1: a PDF's page or a slide, else just a part."""

    file = models.ForeignKey(StoredFile, models.CASCADE, related_name="text_pages")
    number = models.PositiveIntegerField()
    text = models.TextField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["file", "number"], name="page_once")]

    def __str__(self) -> str:
        return f"{self.file} page {self.number}"
