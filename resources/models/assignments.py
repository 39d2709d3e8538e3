from django.core.validators import MaxLengthValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Course, StudyGroup, User
from portal.core.web.addresses import url
from resources.models.resources import Resource


class Assignment(models.Model):
    """Resources that a teacher pushes to a course or a study group. It lets nobody see them: shares do that."""

    course = models.ForeignKey(Course, models.CASCADE, null=True, blank=True, related_name="assignments")
    group = models.ForeignKey(StudyGroup, models.CASCADE, null=True, blank=True, related_name="assignments")
    teacher = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    note = models.TextField(_("Note"), blank=True, validators=[MaxLengthValidator(1000)])
    due_on = models.DateField(_("Due date"))
    created_at = models.DateTimeField(default=timezone.now)
    is_withdrawn = models.BooleanField(default=False)
    is_reminded = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(course__isnull=False, group=None) | Q(course=None, group__isnull=False),
                name="assignment_has_one_audience",
            )
        ]

    def __str__(self) -> str:
        return str(self.course or self.group)

    def get_absolute_url(self) -> str:
        return url("groups:assignment", self.pk)

    @property
    def is_overdue(self) -> bool:
        return self.due_on < timezone.localdate()


class AssignedResource(models.Model):
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="items", db_index=False)
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="assigned")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["assignment", "resource"], name="assigned_once")]

    def __str__(self) -> str:
        return f"{self.resource} for {self.assignment}"
