"""Assignments, for students and for their teachers."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from portal.core.web.api import Pages, checked, paged
from recommender.web.assignments import serializers as s
from resources.models import Assignment
from resources.selectors import assignments as selectors
from resources.selectors import progress
from resources.services.assignments import assign_resources, change_assignment


def _paged(request: Request, assignments: Any) -> Response:
    pages = Pages()
    works = selectors.with_resources(request.user, pages.paginate_queryset(assignments, request) or [])
    return pages.get_paginated_response(s.AssignmentSerializer(works, many=True).data)


def _whole(request: Request, assignment: Assignment, status: int = 200) -> Response:
    return Response(
        s.AssignmentSerializer(*selectors.with_resources(request.user, [assignment])).data, status
    )


class OwnAssignments(GenericAPIView):
    @extend_schema(responses=s.AssignmentSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Those set for your courses and study groups."""
        return _paged(request, selectors.assignments_for(request.user))


class Assignments(GenericAPIView):
    @extend_schema(responses=s.AssignmentSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Those that you look after as a teacher."""
        return _paged(request, selectors.assignments_run_by(request.user))

    @extend_schema(request=s.NewAssignmentSerializer, responses={201: s.AssignmentSerializer})
    def post(self, request: Request) -> Response:
        """Give either `course` or `group`."""
        given = checked(s.NewAssignmentSerializer, request.data)
        return _whole(request, assign_resources(actor=request.user, **given), 201)


class OneAssignment(APIView):
    @extend_schema(responses=s.AssignmentSerializer)
    def get(self, request: Request, assignment_id: int) -> Response:
        return _whole(request, selectors.get_assignment(request.user, assignment_id))

    @extend_schema(request=s.AssignmentChangeSerializer, responses=s.AssignmentSerializer)
    def patch(self, request: Request, assignment_id: int) -> Response:
        changes = checked(s.AssignmentChangeSerializer, request.data, partial=True)
        return _whole(request, change_assignment(actor=request.user, assignment_id=assignment_id, **changes))


class Progress(GenericAPIView):
    @extend_schema(responses=s.StudentProgressSerializer(many=True))
    def get(self, request: Request, assignment_id: int) -> Response:
        """How many of its resources each student has opened and completed."""
        [work] = selectors.with_resources(
            request.user, [selectors.get_assignment(request.user, assignment_id)]
        )
        return paged(request, progress.Progress(request.user, work), s.StudentProgressSerializer)
