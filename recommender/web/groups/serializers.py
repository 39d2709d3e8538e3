from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from accounts.models import Fusion, StudyGroup
from accounts.selectors.groups import owner_of
from accounts.web.api import PersonSerializer
from resources.web.api.serializers import ResourceCardSerializer, id_field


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
