from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts.models import Course
from resources.models.resources import Resource


class Section(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="sections")
    title = models.CharField(_("Title"), max_length=200)
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.title


class Placement(models.Model):
    """A resource's place in a course. It lets nobody see the resource: shares do that."""

    section = models.ForeignKey(Section, models.CASCADE, related_name="placements")
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="placements")
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["section", "resource"], name="placed_once")]

    def __str__(self) -> str:
        return f"{self.resource} in {self.section}"


class KeptStatistics(models.Model):
    """Statistics that are too large to count while a teacher waits, as a job last counted them."""

    about = models.CharField(max_length=30)  # "course 12", or "user 34" for all of a teacher's resources
    period = models.CharField(max_length=5)
    counted_at = models.DateTimeField()
    figures = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["about", "period"], name="counted_once")]

    def __str__(self) -> str:
        return f"statistics of {self.about}"
