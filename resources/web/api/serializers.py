from typing import Any

from rest_framework import serializers

from accounts.web.api import PersonSerializer
from portal.core.web.addresses import url
from portal.core.web.converters import LARGEST_ID
from portal.core.web.serializers import Listed
from resources.models import Notification, Rating, Resource, ShelfEntry, Subject, Version, Visibility
from resources.models.details import Language, Level, ResourceType
from resources.selectors.browsing import Sort

CLASSIFICATION = ["type", "subject", "tags", "level", "language", "licence"]


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=LARGEST_ID, **options)


class IdSet(serializers.ListField):
    child = id_field()

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, max_length=5000, **options)

    def to_internal_value(self, data: Any) -> Any:
        return frozenset(super().to_internal_value(data))

    def to_representation(self, data: Any) -> list[int]:
        return sorted(data)


class SubjectSerializer(Listed):
    class Meta:
        model = Subject
        fields = ["id", "parent", "name", "name_zh"]


class MarksSerializer(Listed):
    class Meta:
        model = ShelfEntry
        fields = ["favourite", "planned", "completed"]


class ResourceCardSerializer(Listed):
    """A resource in any list. It needs only what `selectors.cards` loads."""

    subject = SubjectSerializer(allow_null=True)
    owner = PersonSerializer(allow_null=True)
    tags = serializers.ListField(child=serializers.CharField())
    version = serializers.IntegerField(source="live_version")
    page = serializers.CharField(source="get_absolute_url")
    marks = MarksSerializer(source="entry", allow_null=True)

    class Meta:
        model = Resource
        fields = [
            *["id", "title", "summary", *CLASSIFICATION, "owner", "url", "file_name", "visibility"],
            *["version", "rating_mean", "rating_count", "learner_count", "created_at", "updated_at"],
            *["page", "marks"],
        ]


class FileSerializer(serializers.Serializer):
    name = serializers.CharField(source="file_name")
    size = serializers.IntegerField(source="file.size")
    sha256 = serializers.CharField(source="file.sha256")
    download = serializers.SerializerMethodField()

    def to_representation(self, instance: Resource | Version) -> Any:
        return super().to_representation(instance) if instance.file_id else None

    def get_download(self, row: Resource | Version) -> str:
        if isinstance(row, Version):
            return f"{url('api:download', row.resource_id)}?version={row.number}"
        return url("api:download", row.pk)


class ResourceSerializer(ResourceCardSerializer):
    file = FileSerializer(source="*", allow_null=True)

    class Meta(ResourceCardSerializer.Meta):
        fields = [
            *ResourceCardSerializer.Meta.fields,
            *["description", "body", "file", "latest_version", "is_published", "release_at"],
        ]


class VersionSerializer(serializers.ModelSerializer):
    author = PersonSerializer(allow_null=True)
    tags = serializers.ListField(child=serializers.CharField())
    file = FileSerializer(source="*", allow_null=True)

    class Meta:
        model = Version
        fields = [
            *["number", "author", "created_at", "note", "restores", "state", "is_withdrawn"],
            *["title", "description", *CLASSIFICATION, "url", "body", "file"],
        ]


class AudienceSerializer(serializers.Serializer):
    visibility = serializers.ChoiceField(Visibility.choices, required=False)
    release_at = serializers.DateTimeField(required=False, allow_null=True)
    courses = IdSet()
    groups = IdSet()
    readers = IdSet()
    editors = IdSet()


class NewResourceSerializer(AudienceSerializer, serializers.ModelSerializer):
    tags = serializers.ListField(child=serializers.CharField(), required=False)
    subject = serializers.PrimaryKeyRelatedField(
        queryset=Subject.objects.all(), pk_field=id_field(), required=False, allow_null=True
    )
    file = serializers.FileField(required=False, max_length=255)

    class Meta:
        model = Version
        fields = [
            "title",
            "description",
            *CLASSIFICATION,
            "url",
            "body",
            "file",
            *AudienceSerializer().fields,
        ]


class SavingSerializer(serializers.Serializer):
    note = serializers.CharField(required=False, allow_blank=True, max_length=300)
    expected_version = serializers.IntegerField(
        required=False,
        help_text="The newest version you have seen. If there is a later one, the answer is 409.",
    )


class ResourceChangeSerializer(SavingSerializer, NewResourceSerializer):
    class Meta(NewResourceSerializer.Meta):
        fields = [*NewResourceSerializer.Meta.fields, "note", "expected_version"]


class NewFileSerializer(SavingSerializer):
    file = serializers.FileField(max_length=255)


class RestoreSerializer(serializers.Serializer):
    expected_version = serializers.IntegerField(required=False)


class WithdrawalSerializer(serializers.Serializer):
    is_withdrawn = serializers.BooleanField()


class DetailChangeSerializer(serializers.Serializer):
    name = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()


class TextChangeSerializer(serializers.Serializer):
    name = serializers.CharField()
    passages = serializers.JSONField(help_text='Lists of ["same" | "removed" | "added", text].')
    is_cut = serializers.BooleanField()


class DifferencesSerializer(serializers.Serializer):
    since = serializers.IntegerField(source="earlier.number", allow_null=True)
    details = DetailChangeSerializer(many=True)
    texts = TextChangeSerializer(many=True)


class TransferSerializer(serializers.Serializer):
    owner = id_field()


class LibraryQuerySerializer(serializers.Serializer):
    subject = id_field(required=False)
    course = id_field(required=False)
    teacher = id_field(required=False)
    type = serializers.ChoiceField(ResourceType.choices, required=False)
    level = serializers.ChoiceField(Level.choices, required=False)
    language = serializers.ChoiceField(Language.choices, required=False)
    sort = serializers.ChoiceField(Sort.choices, default=Sort.NEWEST)


class NewRatingSerializer(serializers.Serializer):
    stars = serializers.IntegerField(min_value=1, max_value=5)
    comment = serializers.CharField(required=False, allow_blank=True)


class RatingSerializer(serializers.ModelSerializer):
    user = PersonSerializer()

    class Meta:
        model = Rating
        fields = ["user", "stars", "comment", "time"]


class NotificationSerializer(serializers.ModelSerializer):
    text = serializers.CharField(source="__str__")

    class Meta:
        model = Notification
        fields = ["id", "text", "resource", "link", "time", "is_read"]


class ReadSerializer(serializers.Serializer):
    ids = serializers.ListField(child=id_field(), max_length=1000)
