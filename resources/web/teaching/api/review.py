"""Review before publication, and reports."""

from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from portal.core.web.api import checked, paged
from resources.selectors.reports import LISTS, moderators_notes
from resources.selectors.review import changes_in, decisions_on, get_waiting, waiting_versions
from resources.services import reports
from resources.services.review import decide
from resources.web.teaching.api import serializers as s


class Queue(GenericAPIView):
    @extend_schema(responses=s.WaitingSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The resources that wait for your review, longest waiting first."""
        return paged(request, waiting_versions(request.user), s.WaitingSerializer)


class UnderReview(APIView):
    @extend_schema(responses=s.UnderReviewSerializer)
    def get(self, request: Request, resource_id: int) -> Response:
        """The waiting version, and how it differs from the live one."""
        version = get_waiting(request.user, resource_id)
        return Response(s.UnderReviewSerializer({"version": version, "changes": changes_in(version)}).data)

    @extend_schema(request=s.NewDecisionSerializer, responses={201: s.DecisionSerializer})
    def post(self, request: Request, resource_id: int) -> Response:
        """Approve it, or return it with a note."""
        decision = decide(
            actor=request.user, resource_id=resource_id, **checked(s.NewDecisionSerializer, request.data)
        )
        return Response(s.DecisionSerializer(decision).data, status=201)


class Decisions(GenericAPIView):
    @extend_schema(responses=s.DecisionSerializer(many=True))
    def get(self, request: Request, resource_id: int) -> Response:
        """What reviewers decided about a resource that you edit, newest first."""
        return paged(request, decisions_on(request.user, resource_id), s.DecisionSerializer)


class SendReport(APIView):
    permission_classes = [AllowAny]

    @extend_schema(request=s.NewReportSerializer, responses={204: None})
    def post(self, request: Request, resource_id: int) -> Response:
        """Report it to the moderators. A public resource can be reported without a token."""
        given, address = checked(s.NewReportSerializer, request.data), request.META.get("REMOTE_ADDR", "")
        reports.send_report(actor=request.user, resource_id=resource_id, address=address, **given)
        return Response(status=204)


class Reports(GenericAPIView):
    @extend_schema(parameters=[s.ReportQuerySerializer], responses=s.ReportSerializer(many=True))
    def get(self, request: Request) -> Response:
        shown = checked(s.ReportQuerySerializer, request.query_params)["show"]
        return paged(request, LISTS[shown](request.user), s.ReportSerializer)


class Settle(APIView):
    @extend_schema(request=s.SettleSerializer, responses=s.ReportSerializer)
    def post(self, request: Request, report_id: int) -> Response:
        given = checked(s.SettleSerializer, request.data)
        return Response(
            s.ReportSerializer(reports.settle_report(actor=request.user, report_id=report_id, **given)).data
        )


class Takedown(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, resource_id: int) -> Response:
        """Put back a resource that was taken down."""
        reports.lift_takedown(actor=request.user, resource_id=resource_id)
        return Response(status=204)


class ModeratorsNotes(GenericAPIView):
    @extend_schema(responses=s.ModeratorsNoteSerializer(many=True))
    def get(self, request: Request, resource_id: int) -> Response:
        """What moderators wrote about a resource that you edit, newest first."""
        return paged(request, moderators_notes(request.user, resource_id), s.ModeratorsNoteSerializer)


class WrittenReview(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, resource_id: int, user_id: int) -> Response:
        """Remove an abusive review. Its stars still count."""
        reports.remove_review(actor=request.user, resource_id=resource_id, user_id=user_id)
        return Response(status=204)
