"""What a study group is offered, and what its members make of it."""

from django.db import models
from django.utils import timezone

from accounts.models import Fusion, Membership, StudyGroup, User
from resources.models import Resource


class GroupList(models.Model):
    """What was last chosen for a group in one way. It is filtered by what all may see whenever it is shown."""

    group = models.ForeignKey(StudyGroup, models.CASCADE, related_name="lists", db_index=False)
    fusion = models.CharField(max_length=20, choices=Fusion)
    stamp = models.CharField(max_length=64)  # a digest of what it was chosen from
    resource_ids = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "fusion"], name="one_list_a_fusion")]

    def __str__(self) -> str:
        return f"list of {self.group_id}"


class Vote(models.Model):
    """It belongs to the membership, and so goes when the member does."""

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="votes", db_index=False)
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="+")
    value = models.SmallIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["membership", "resource"], name="voted_once"),
            models.CheckConstraint(condition=models.Q(value__in=[-1, 1]), name="vote_for_or_against"),
        ]

    def __str__(self) -> str:
        return f"{self.value:+} for {self.resource_id}"


class PlanItem(models.Model):
    """`is_done` is the group's own tick. It says nothing of any member's shelf."""

    group = models.ForeignKey(StudyGroup, models.CASCADE, related_name="plan", db_index=False)
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="+")
    added_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    added_at = models.DateTimeField(default=timezone.now)
    is_done = models.BooleanField(default=False)

    class Meta:
        ordering = ["is_done", "pk"]
        constraints = [models.UniqueConstraint(fields=["group", "resource"], name="planned_once")]

    def __str__(self) -> str:
        return f"{self.resource_id} in the plan of {self.group_id}"
