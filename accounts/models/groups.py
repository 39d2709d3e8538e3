from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models.users import User
from portal.core.prepared import prepared


class Fusion(models.TextChoices):
    """How a group's list is drawn from what its members would like. Named as the recommender's engine names them."""

    TRUST = "trust", _("Trusted members count for more")
    EQUAL = "equal", _("Everyone counts the same")
    NOBODY_DISLIKES = "nobody_dislikes", _("Only what nobody dislikes")


class StudyGroup(models.Model):
    name = models.CharField(_("Name"), max_length=100)
    fusion = models.CharField(
        _("How the list is chosen"), max_length=20, choices=Fusion, default=Fusion.TRUST
    )
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # Its id in the data folder that it came from.
    import_id = models.CharField(max_length=200, null=True, blank=True, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("groups:group", args=[self.pk])

    @cached_property
    def members(self) -> list[User]:
        """Longest-standing first, and without suspended accounts."""
        return [membership.user for membership in active_memberships([self.pk])]


class Membership(models.Model):
    """A full member. An invitation is not one."""

    group = models.ForeignKey(StudyGroup, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "group"], name="member_once")]

    def __str__(self) -> str:
        return f"{self.user} in {self.group}"


@prepared
def active_memberships(group_ids: list[int]) -> models.QuerySet[Membership]:
    active = Membership.objects.filter(group__in=group_ids, user__is_active=True)
    return active.select_related("user__role").order_by("pk")


class Invitation(models.Model):
    """It outlives its answer and its group for a while, because the limits on inviting count it."""

    class State(models.TextChoices):
        OPEN = "open"
        DECLINED = "declined"
        CLOSED = "closed"  # accepted or withdrawn

    group = models.ForeignKey(StudyGroup, models.SET_NULL, null=True, related_name="invitations")
    user = models.ForeignKey(User, models.CASCADE, related_name="invitations")
    sender = models.ForeignKey(User, models.CASCADE, related_name="+")
    state = models.CharField(max_length=8, choices=State, default=State.OPEN)
    time = models.DateTimeField(default=timezone.now)  # when it was sent or, once declined, when that was

    def __str__(self) -> str:
        return f"{self.user} to {self.group}"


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
