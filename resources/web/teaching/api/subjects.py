"""Editing the subject tree. Anyone signed in can read it at subjects/."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from portal.core.web.api import checked
from resources.services.subjects import add_subject, change_subject, merge_subject, remove_subject
from resources.web.api.serializers import SubjectSerializer
from resources.web.teaching.api import serializers as s


class NewSubject(APIView):
    @extend_schema(request=s.NewSubjectSerializer, responses={201: SubjectSerializer})
    def post(self, request: Request) -> Response:
        subject = add_subject(actor=request.user, **checked(s.NewSubjectSerializer, request.data))
        return Response(SubjectSerializer(subject).data, status=201)


class OneSubject(APIView):
    @extend_schema(request=s.NewSubjectSerializer, responses=SubjectSerializer)
    def patch(self, request: Request, subject_id: int) -> Response:
        """Rename or move it."""
        changes = checked(s.NewSubjectSerializer, request.data, partial=True)
        return Response(
            SubjectSerializer(change_subject(actor=request.user, subject_id=subject_id, **changes)).data
        )

    @extend_schema(responses={204: None})
    def delete(self, request: Request, subject_id: int) -> Response:
        """Its resources and its parts move up a level."""
        remove_subject(actor=request.user, subject_id=subject_id)
        return Response(status=204)


class Merge(APIView):
    @extend_schema(request=s.MergeSerializer, responses=SubjectSerializer)
    def post(self, request: Request, subject_id: int) -> Response:
        """Give its resources and its parts to another subject, and remove it."""
        heir = merge_subject(
            actor=request.user, subject_id=subject_id, **checked(s.MergeSerializer, request.data)
        )
        return Response(SubjectSerializer(heir).data)
