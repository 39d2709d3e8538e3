"""Courses, their people and their sections."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.selectors.courses import courses, get_course, own_courses, roster
from accounts.services.courses import change_course, create_course, enrol, unenrol
from portal.core.web.api import checked, paged
from resources.selectors.outline import outline_of
from resources.services import sections
from resources.services.terms import copy_course, delete_course
from resources.web.teaching.api import serializers as s


class Courses(GenericAPIView):
    @extend_schema(parameters=[s.CourseQuerySerializer], responses=s.CourseSerializer(many=True))
    def get(self, request: Request) -> Response:
        query = checked(s.CourseQuerySerializer, request.query_params)
        return paged(
            request, (own_courses if query["own"] else courses)(request.user, query["q"]), s.CourseSerializer
        )

    @extend_schema(request=s.NewCourseSerializer, responses={201: s.CourseSerializer})
    def post(self, request: Request) -> Response:
        """Create a course, with you as its teacher."""
        course = create_course(actor=request.user, **checked(s.NewCourseSerializer, request.data))
        return Response(s.CourseSerializer(get_course(request.user, course.pk)).data, status=201)


class OneCourse(APIView):
    @extend_schema(responses=s.CourseSerializer)
    def get(self, request: Request, course_id: int) -> Response:
        return Response(s.CourseSerializer(get_course(request.user, course_id)).data)

    @extend_schema(request=s.NewCourseSerializer, responses=s.CourseSerializer)
    def patch(self, request: Request, course_id: int) -> Response:
        changes = checked(s.NewCourseSerializer, request.data, partial=True)
        change_course(actor=request.user, course_id=course_id, **changes)
        return self.get(request, course_id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, course_id: int) -> Response:
        """Delete it for good, with its sections, enrolments and shares. The resources stay."""
        delete_course(actor=request.user, course_id=course_id)
        return Response(status=204)


class CopyCourse(APIView):
    @extend_schema(request=s.CopyCourseSerializer, responses={201: s.CopiedCourseSerializer})
    def post(self, request: Request, course_id: int) -> Response:
        """Copy it to another term, with its sections, placements and your shares, but no students."""
        copy = copy_course(
            actor=request.user, course_id=course_id, **checked(s.CopyCourseSerializer, request.data)
        )
        return Response(s.CopiedCourseSerializer(copy).data, status=201)


class Roster(GenericAPIView):
    @extend_schema(parameters=[OpenApiParameter("q")], responses=s.EnrolmentSerializer(many=True))
    def get(self, request: Request, course_id: int) -> Response:
        return paged(
            request, roster(request.user, course_id, request.query_params.get("q", "")), s.EnrolmentSerializer
        )

    @extend_schema(request=s.EnrolSerializer, responses=s.EnrolledSerializer)
    def post(self, request: Request, course_id: int) -> Response:
        """Enrol people. The answer names the usernames that are unknown, or that their owners chose."""
        result = enrol(actor=request.user, course_id=course_id, **checked(s.EnrolSerializer, request.data))
        return Response(s.EnrolledSerializer(result).data)


class OneEnrolment(APIView):
    @extend_schema(responses={200: s.UndoSerializer})
    def delete(self, request: Request, course_id: int, user_id: int) -> Response:
        return Response({"undo": unenrol(actor=request.user, course_id=course_id, user_ids=[user_id])})


class Sections(GenericAPIView):
    @extend_schema(responses=s.OutlinePartSerializer(many=True))
    def get(self, request: Request, course_id: int) -> Response:
        """In order, each with the resources that you may see."""
        outline = outline_of(request.user, get_course(request.user, course_id))
        return paged(request, outline.parts, s.OutlinePartSerializer)

    @extend_schema(request=s.SectionSerializer, responses={201: s.SectionSerializer})
    def post(self, request: Request, course_id: int) -> Response:
        given = checked(s.SectionSerializer, request.data)
        section = sections.add_section(actor=request.user, course_id=course_id, **given)
        return Response(s.SectionSerializer(section).data, status=201)


class OneSection(APIView):
    @extend_schema(request=s.SectionChangeSerializer, responses=s.SectionSerializer)
    def patch(self, request: Request, section_id: int) -> Response:
        changes = checked(s.SectionChangeSerializer, request.data)
        section = sections.change_section(actor=request.user, section_id=section_id, **changes)
        return Response(s.SectionSerializer(section).data)

    @extend_schema(responses={200: s.UndoSerializer})
    def delete(self, request: Request, section_id: int) -> Response:
        return Response({"undo": sections.remove_section(actor=request.user, section_id=section_id)})


class Placements(APIView):
    @extend_schema(request=s.SelectionSerializer, responses={204: None})
    def post(self, request: Request, section_id: int) -> Response:
        """Put resources at the end of the section. This lets nobody see them: sharing does that."""
        ids = checked(s.SelectionSerializer, request.data)["resources"]
        sections.place_resources(actor=request.user, section_id=section_id, resource_ids=ids)
        return Response(status=204)


class OnePlacement(APIView):
    @extend_schema(request=s.PlacementChangeSerializer, responses={204: None})
    def patch(self, request: Request, section_id: int, resource_id: int) -> Response:
        """Move it within its section, or to another of the same course."""
        given = checked(s.PlacementChangeSerializer, request.data)
        sections.move_placements(
            actor=request.user, section_id=section_id, resource_ids=[resource_id], **given
        )
        return Response(status=204)

    @extend_schema(responses={200: s.UndoSerializer})
    def delete(self, request: Request, section_id: int, resource_id: int) -> Response:
        token = sections.remove_placements(
            actor=request.user, section_id=section_id, resource_ids=[resource_id]
        )
        return Response({"undo": token})
