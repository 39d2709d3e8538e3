from typing import Any

from rest_framework import serializers

from accounts.models import Course, Enrolment
from accounts.services.courses import MOST_AT_ONCE
from accounts.web.api import PersonSerializer
from resources.models import Section, Visibility
from resources.models.review import Decision, Report
from resources.selectors.counting import Period, Totals
from resources.selectors.outline import Obstacle
from resources.selectors.reports import LISTS
from resources.web.api.serializers import (
    DifferencesSerializer,
    IdSet,
    NewResourceSerializer,
    VersionSerializer,
    id_field,
)


def ids_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=id_field(), max_length=5000, **options)


def position_field() -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=0, max_value=2**31 - 1, required=False, help_text="Counted from 0."
    )


class TitleSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()


class UndoSerializer(serializers.Serializer):
    undo = serializers.CharField(help_text="Post this to undo/ within a day to take the change back.")


class NewCourseSerializer(serializers.ModelSerializer):
    term = serializers.CharField(required=False, allow_blank=True)

    class Meta:
        model = Course
        fields = ["code", "name", "term", "description"]
        validators: list[Any] = []  # The service says when a code is taken.


class TeacherSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="user_id")
    name = serializers.CharField(source="user")


class CourseSerializer(serializers.ModelSerializer):
    teachers = TeacherSerializer(source="teaching", many=True)

    class Meta:
        model = Course
        fields = ["id", "code", "name", "term", "description", "teachers"]


class CourseQuerySerializer(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, max_length=200)
    own = serializers.BooleanField(default=False, help_text="Only those that you take or teach.")


class CopyCourseSerializer(serializers.Serializer):
    term = serializers.CharField()
    code = serializers.CharField(required=False)
    name = serializers.CharField(required=False)
    weeks_later = serializers.IntegerField(
        min_value=1,
        max_value=520,
        required=False,
        help_text="Timed resources are copied and released this much later. Without it they are not shared.",
    )
    with_teachers = serializers.BooleanField(default=True)


class CopiedCourseSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="course.pk")
    shared = ids_field()
    rescheduled = ids_field(help_text="New resources, with later release times.")
    held_back = ids_field(help_text="Timed, and not shared with the new class.")
    of_others = ids_field(help_text="Only their owners can share these.")
    open_early = ids_field(help_text="Timed, but for the whole campus.")


class EnrolmentSerializer(serializers.ModelSerializer):
    id = serializers.IntegerField(source="user_id")
    username = serializers.CharField(source="user.username")
    name = serializers.CharField(source="user")

    class Meta:
        model = Enrolment
        fields = ["id", "username", "name", "is_teacher"]


class EnrolSerializer(serializers.Serializer):
    usernames = serializers.ListField(child=serializers.CharField(), max_length=MOST_AT_ONCE)
    as_teachers = serializers.BooleanField(default=False)
    even_unchecked = serializers.BooleanField(
        default=False, help_text="Also those who chose their own username."
    )


class EnrolledSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    already = serializers.IntegerField()
    unknown = serializers.ListField(child=serializers.CharField())
    unchecked = serializers.ListField(child=serializers.CharField())


class SectionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Section
        fields = ["id", "course", "title"]
        read_only_fields = ["course"]


class SectionChangeSerializer(serializers.Serializer):
    title = serializers.CharField(required=False)
    position = position_field()


class OutlineItemSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField(source="resource.title", allow_null=True)
    type = serializers.CharField(source="resource.type", allow_null=True)
    completed = serializers.BooleanField(source="is_completed")
    obstacle = serializers.ChoiceField(
        Obstacle.choices, allow_null=True, help_text="For its teachers: why the class cannot see it."
    )


class OutlinePartSerializer(serializers.Serializer):
    id = serializers.IntegerField(
        source="section.pk",
        allow_null=True,
        help_text="Null for what is shared with the course but not placed.",
    )
    title = serializers.CharField(source="section.title", allow_null=True)
    resources = OutlineItemSerializer(source="items", many=True)


class SelectionSerializer(serializers.Serializer):
    resources = ids_field()


class PlacementChangeSerializer(serializers.Serializer):
    position = position_field()
    section = id_field(required=False)


class BulkDetailsSerializer(SelectionSerializer, NewResourceSerializer):
    add_tags = serializers.ListField(child=serializers.CharField(), required=False, max_length=100)
    remove_tags = serializers.ListField(child=serializers.CharField(), required=False, max_length=100)

    class Meta(NewResourceSerializer.Meta):
        fields = [
            "resources",
            "type",
            "subject",
            "level",
            "language",
            "licence",
            "add_tags",
            "remove_tags",
            "note",
        ]


class AudienceListsSerializer(serializers.Serializer):
    courses = IdSet()
    groups = IdSet()
    readers = IdSet()
    editors = IdSet()


class BulkAudienceSerializer(SelectionSerializer):
    visibility = serializers.ChoiceField(Visibility.choices, required=False)
    release_at = serializers.DateTimeField(required=False, allow_null=True)
    add = AudienceListsSerializer(required=False)
    remove = AudienceListsSerializer(required=False)


class BulkPlaceSerializer(SelectionSerializer):
    section = id_field()
    share = serializers.BooleanField(
        default=False, help_text="Share your restricted ones with the course too."
    )


class BulkOutcomeSerializer(UndoSerializer):
    done = ids_field()
    skipped = serializers.DictField(child=serializers.CharField(), help_text="The reason for each id.")


class WaitingSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="resource_id")
    title = serializers.CharField()
    number = serializers.IntegerField()
    author = PersonSerializer(allow_null=True)
    created_at = serializers.DateTimeField()


class UnderReviewSerializer(serializers.Serializer):
    version = VersionSerializer()
    changes = DifferencesSerializer()


class NewDecisionSerializer(serializers.ModelSerializer):
    number = serializers.IntegerField(
        help_text="The version you read. If it no longer waits, the answer is 409."
    )
    approve = serializers.BooleanField()

    class Meta:
        model = Decision
        fields = ["number", "approve", *Decision.CRITERIA, "note"]


class DecisionSerializer(serializers.ModelSerializer):
    number = serializers.IntegerField(source="version.number")
    state = serializers.CharField(source="version.state")
    reviewer = PersonSerializer(allow_null=True)

    class Meta:
        model = Decision
        fields = ["number", "state", "reviewer", *Decision.CRITERIA, "note", "time"]


class NewReportSerializer(serializers.ModelSerializer):
    review_by = id_field(required=False, help_text="To report a written review: the id of its author.")

    class Meta:
        model = Report
        fields = ["reason", "details", "review_by"]


class ReportSerializer(serializers.ModelSerializer):
    resource = TitleSerializer()
    reporter = PersonSerializer(allow_null=True)
    quoted = PersonSerializer(allow_null=True)
    moderator = PersonSerializer(allow_null=True)
    state = serializers.CharField()

    class Meta:
        model = Report
        fields = [
            *["id", "resource", "reason", "details", "quote", "quoted", "reporter", "created_at"],
            *["state", "moderator", "note", "settled_at"],
        ]


class ReportQuerySerializer(serializers.Serializer):
    show = serializers.ChoiceField(list(LISTS), default="open")


class SettleSerializer(serializers.Serializer):
    outcome = serializers.ChoiceField(Report.State.choices[1:])
    note = serializers.CharField(required=False, allow_blank=True)


class ModeratorsNoteSerializer(serializers.Serializer):
    state = serializers.CharField()
    note = serializers.CharField()
    settled_at = serializers.DateTimeField()


class PeriodSerializer(serializers.Serializer):
    period = serializers.ChoiceField(Period.choices, default=Period.DAYS)


class TotalsSerializer(serializers.Serializer):
    views = serializers.IntegerField()
    completions = serializers.IntegerField()
    ratings = serializers.IntegerField()
    mean_rating = serializers.FloatField(allow_null=True)

    def to_representation(self, instance: Totals) -> dict[str, object]:
        """They come by the thousand, and need no converting."""
        return {name: getattr(instance, name) for name in self._declared_fields}


class TimeTotalsSerializer(TotalsSerializer):
    start = serializers.DateField()


class ResourceTotalsSerializer(TitleSerializer, TotalsSerializer):
    pass


class StatisticsSerializer(serializers.Serializer):
    step = serializers.CharField(help_text="day, week, month or year")
    total = TotalsSerializer()
    over_time = TimeTotalsSerializer(many=True)
    by_resource = ResourceTotalsSerializer(many=True)
    is_withheld = serializers.BooleanField(
        help_text="The class is so small that totals would expose a student."
    )
    counted_at = serializers.DateTimeField(
        allow_null=True, help_text="Very large statistics are counted twice an hour. Null means just now."
    )


class NewSubjectSerializer(serializers.Serializer):
    name = serializers.CharField()
    name_zh = serializers.CharField(required=False, allow_blank=True)
    parent = id_field(source="parent_id", required=False, allow_null=True)  # type: ignore[assignment]


class MergeSerializer(serializers.Serializer):
    into = id_field()
