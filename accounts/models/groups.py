from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models.users import User


class StudyGroup(models.Model):
    name = models.CharField(_("Name"), max_length=100)
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # Its id in the data folder that it came from.
    import_id = models.CharField(max_length=200, null=True, blank=True, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    """A full member. An invitation is not one."""

    group = models.ForeignKey(StudyGroup, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "group"], name="member_once")]

    def __str__(self) -> str:
        return f"{self.user} in {self.group}"


class Trust(models.Model):
    """`user` values the judgement of `trusted`. Only `user` is ever shown this."""

    user = models.ForeignKey(User, models.CASCADE, related_name="trusts")
    trusted = models.ForeignKey(User, models.CASCADE, related_name="trusted_by")
    weight = models.FloatField(default=1.0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "trusted"], name="trusts_once"),
            models.CheckConstraint(condition=~models.Q(user=models.F("trusted")), name="trusts_another"),
        ]

    def __str__(self) -> str:
        return f"{self.user} trusts {self.trusted}"
