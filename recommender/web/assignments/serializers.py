from rest_framework import serializers

from accounts.web.api import PersonSerializer
from resources.services.assignments import MOST_RESOURCES
from resources.web.api.serializers import ResourceCardSerializer, id_field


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
