from collections.abc import Iterable

from rest_framework import serializers

from recommender.models import Dismissal, Goal
from recommender.selectors.sight import Recommendation
from resources.models import Resource
from resources.web.api.serializers import IdSet, ResourceCardSerializer, SubjectSerializer


class RecommendationSerializer(ResourceCardSerializer):
    reason = serializers.CharField()
    opened = serializers.BooleanField(help_text="Whether you have opened it.")

    class Meta(ResourceCardSerializer.Meta):
        fields = [*ResourceCardSerializer.Meta.fields, "reason", "opened"]


def resources_with_reasons(items: Iterable[Recommendation]) -> list[Resource]:
    """As `RecommendationSerializer` reads them."""
    resources = []
    for item in items:
        vars(item.resource).update(reason=item.reason, opened=item.is_opened)
        resources.append(item.resource)
    return resources


class PageQuerySerializer(serializers.Serializer):
    page = serializers.IntegerField(min_value=1, max_value=1000, default=1)


class DailyPageSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    results = RecommendationSerializer(many=True)


class EstimateSerializer(serializers.Serializer):
    stars = serializers.FloatField(allow_null=True)


class DismissalSerializer(serializers.ModelSerializer):
    id = serializers.IntegerField(source="resource_id", read_only=True, help_text="The resource's.")
    title = serializers.CharField(source="resource.title", read_only=True)

    class Meta:
        model = Dismissal
        fields = ["id", "title", "kind", "time"]
        read_only_fields = ["time"]


class StudiedSubjectSerializer(serializers.Serializer):
    subject = SubjectSerializer()
    share = serializers.FloatField()


class InterestsSerializer(serializers.Serializer):
    personalised = serializers.BooleanField()
    subjects = IdSet(help_text="Those that you chose.")
    studied = StudiedSubjectSerializer(many=True, read_only=True)
    reset_at = serializers.DateTimeField(read_only=True, allow_null=True)


class GoalSerializer(serializers.ModelSerializer):
    class Meta:
        model = Goal
        fields = ["id", "text", "created_at"]
        read_only_fields = ["created_at"]
