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
