from datetime import date

from django.db import models
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext

from accounts.models import User
from resources.models.resources import Resource


class Notification(models.Model):
    """Kept in English with its values apart, and put into the reader's language when shown. A `date` is ISO."""

    user = models.ForeignKey(User, models.CASCADE, related_name="notifications", db_index=False)
    resource = models.ForeignKey(Resource, models.CASCADE, null=True, related_name="+")
    message = models.CharField(max_length=300)
    values = models.JSONField(default=dict)
    link = models.CharField(max_length=300)
    time = models.DateTimeField(default=timezone.now)
    is_read = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["user", "is_read"], name="notification_by_user")]

    def __str__(self) -> str:
        values = {"title": self.resource} | self.values
        if "date" in values:
            values["date"] = date_format(date.fromisoformat(values["date"]))
        return gettext(self.message) % values
