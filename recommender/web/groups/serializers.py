from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from accounts.models import Fusion, StudyGroup
from accounts.selectors.groups import owner_of
from accounts.web.api import PersonSerializer
from recommender.models import Ring, RingTarget
from recommender.selectors.rings import timeline
from recommender.web.groups.evidence import in_words
from resources.services.assignments import MOST_RESOURCES
from resources.web.api.serializers import ResourceCardSerializer, id_field

RING_STATES = ", ".join(Ring.State.values)


class OnCard(ResourceCardSerializer):
    """For a row that has a `resource`: the card's fields at the top level, and the row's own beside them."""

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for name in ResourceCardSerializer.Meta.fields:
            fields[name].source = f"resource.{fields[name].source or name}"
        return fields


class TrustSuggestionsSerializer(serializers.Serializer):
    groups = PersonSerializer(many=True)
    teachers = PersonSerializer(many=True)
    classmates = PersonSerializer(many=True)


class NewGroupSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)


class GroupChangeSerializer(NewGroupSerializer):
    fusion = serializers.ChoiceField(Fusion.choices)


class GroupSerializer(GroupChangeSerializer):
    id = serializers.IntegerField()
    owner = serializers.SerializerMethodField()
    members = serializers.SerializerMethodField()

    @extend_schema_field(PersonSerializer)
    def get_owner(self, group: StudyGroup) -> Any:
        return PersonSerializer(owner_of(group)).data

    @extend_schema_field(PersonSerializer(many=True))
    def get_members(self, group: StudyGroup) -> Any:
        return PersonSerializer(group.members, many=True).data


class GroupPersonSerializer(serializers.Serializer):
    user = id_field(source="user_id")


class InvitationSerializer(serializers.Serializer):
    group = serializers.IntegerField(source="group_id")
    group_name = serializers.CharField(source="group.name")
    user = PersonSerializer()
    sender = PersonSerializer()
    time = serializers.DateTimeField()


class InvitationAnswerSerializer(serializers.Serializer):
    accept = serializers.BooleanField()


class ListedSerializer(OnCard):
    reason = serializers.CharField()
    votes_for = serializers.IntegerField()
    votes_against = serializers.IntegerField()
    own_vote = serializers.IntegerField()

    class Meta(OnCard.Meta):
        fields = [*OnCard.Meta.fields, "reason", "votes_for", "votes_against", "own_vote"]


class VoteSerializer(serializers.Serializer):
    value = serializers.IntegerField(min_value=-1, max_value=1)


class PlanItemSerializer(OnCard):
    added_by = PersonSerializer(allow_null=True)
    is_done = serializers.BooleanField()

    class Meta(OnCard.Meta):
        fields = [*OnCard.Meta.fields, "added_by", "is_done"]


class PlanningSerializer(serializers.Serializer):
    is_done = serializers.BooleanField(required=False)


class TermsSerializer(serializers.Serializer):
    due_on = serializers.DateField()
    note = serializers.CharField(max_length=1000, required=False, allow_blank=True)


class NewAssignmentSerializer(TermsSerializer):
    course = id_field(source="course_id", required=False)
    group = id_field(source="group_id", required=False)
    resources = serializers.ListField(child=id_field(), source="resource_ids", max_length=MOST_RESOURCES)


class AssignmentChangeSerializer(TermsSerializer):
    is_withdrawn = serializers.BooleanField()


class AssignmentSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="assignment.pk")
    course = serializers.IntegerField(source="assignment.course_id", allow_null=True)
    group = serializers.IntegerField(source="assignment.group_id", allow_null=True)
    audience = serializers.CharField(source="assignment")
    teacher = PersonSerializer(source="assignment.teacher", allow_null=True)
    note = serializers.CharField(source="assignment.note")
    due_on = serializers.DateField(source="assignment.due_on")
    is_withdrawn = serializers.BooleanField(source="assignment.is_withdrawn")
    resources = ResourceCardSerializer(many=True)


class StudentProgressSerializer(PersonSerializer):
    opened = serializers.IntegerField()
    completed = serializers.IntegerField()


class RingTargetSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="resource_id")
    title = serializers.SerializerMethodField()
    push = serializers.ChoiceField(RingTarget.Push.choices)

    def get_title(self, target: Any) -> str | None:
        return target.resource.title if target.may_open else None


class RingSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text=RING_STATES)
    size = serializers.IntegerField()
    is_discounted = serializers.BooleanField()
    targets = RingTargetSerializer(many=True)
    evidence = serializers.SerializerMethodField()
    decided_by = PersonSerializer(allow_null=True)

    class Meta:
        model = Ring
        fields = [
            *["id", "state", "revision", "size", "suspicion", "is_discounted", "targets", "evidence"],
            *["began_at", "ended_at", "found_at", "decided_at", "decided_by"],
        ]

    def get_evidence(self, ring: Ring) -> list[str]:
        return in_words(ring)


class RingQuerySerializer(serializers.Serializer):
    state = serializers.ChoiceField(Ring.State.choices, required=False)


class RingDecisionSerializer(serializers.Serializer):
    state = serializers.CharField(help_text=RING_STATES)
    revision = serializers.IntegerField(required=False)


class RingClearingSerializer(serializers.Serializer):
    is_cleared = serializers.BooleanField()


class RingMemberSerializer(RingClearingSerializer):
    user = PersonSerializer()
    joined_at = serializers.DateTimeField(source="user.joined_at")
    touched = serializers.IntegerField()


class RingTimelineSerializer(serializers.Serializer):
    step = serializers.IntegerField()
    days = serializers.ListField(child=serializers.DateField())
    by_ring = serializers.ListField(child=serializers.IntegerField())
    by_others = serializers.ListField(child=serializers.IntegerField())


class WholeRingSerializer(RingSerializer):
    timeline = serializers.SerializerMethodField()

    class Meta(RingSerializer.Meta):
        fields = [*RingSerializer.Meta.fields, "timeline"]

    @extend_schema_field(RingTimelineSerializer(allow_null=True))
    def get_timeline(self, ring: Ring) -> Any:
        return (found := timeline(ring)) and RingTimelineSerializer(found).data
