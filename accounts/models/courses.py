from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts.models.users import User


class Course(models.Model):
    code = models.CharField(_("Code"), max_length=30, help_text=_("For example FIN201."))
    name = models.CharField(_("Name"), max_length=200)
    term = models.CharField(_("Term"), max_length=50, blank=True, help_text=_("For example Spring 2027."))
    description = models.TextField(_("Description"), max_length=20_000, blank=True)

    class Meta:
        ordering = ["code", "-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["code", "term"],
                name="one_course_a_term",
                violation_error_message=_("There is already a course with this code in this term."),
            )
        ]

    def __str__(self) -> str:
        return f"{self.code} {self.name}" + (f" ({self.term})" if self.term else "")


class Enrolment(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="enrolments")
    user = models.ForeignKey(User, models.CASCADE, related_name="enrolments")
    is_teacher = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "course"], name="enrolled_once")]
        indexes = [models.Index(fields=["course", "is_teacher", "user"], name="enrolment_by_course")]

    def __str__(self) -> str:
        return f"{self.user} in {self.course}"
