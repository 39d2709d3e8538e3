from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from accounts.web.api import PersonSerializer
from recommender.models import Ring, RingTarget
from recommender.selectors.rings import timeline
from recommender.web.rings.evidence import in_words

RING_STATES = ", ".join(Ring.State.values)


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
