"""One change to up to 500 resources. Those that refuse it are skipped; if all do, so does the request."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from portal.core.undo import undo
from portal.core.web.api import checked
from resources.services import bulk
from resources.web.teaching.api import serializers as s


def _answer(outcome: bulk.Outcome) -> Response:
    return Response(s.BulkOutcomeSerializer(outcome).data)


class Details(APIView):
    @extend_schema(request=s.BulkDetailsSerializer, responses=s.BulkOutcomeSerializer)
    def post(self, request: Request) -> Response:
        """Change the details that you send. Each resource that changes gets a new version."""
        given = checked(s.BulkDetailsSerializer, request.data)
        ids = given.pop("resources")
        more = {name: given.pop(name) for name in ("add_tags", "remove_tags", "note") if name in given}
        return _answer(bulk.edit_many(actor=request.user, resource_ids=ids, changes=given, **more))


class Audience(APIView):
    @extend_schema(request=s.BulkAudienceSerializer, responses=s.BulkOutcomeSerializer)
    def post(self, request: Request) -> Response:
        """Whatever you do not name stays as each resource has it."""
        given = checked(s.BulkAudienceSerializer, request.data)
        ids, add, remove = given.pop("resources"), given.pop("add", {}), given.pop("remove", {})
        return _answer(
            bulk.share_many(actor=request.user, resource_ids=ids, changes=given, add=add, remove=remove)
        )


class Place(APIView):
    @extend_schema(request=s.BulkPlaceSerializer, responses=s.BulkOutcomeSerializer)
    def post(self, request: Request) -> Response:
        given = checked(s.BulkPlaceSerializer, request.data)
        return _answer(
            bulk.place_many(
                actor=request.user,
                resource_ids=given["resources"],
                section_id=given["section"],
                share=given["share"],
            )
        )


class Trash(APIView):
    @extend_schema(request=s.SelectionSerializer, responses=s.BulkOutcomeSerializer)
    def post(self, request: Request) -> Response:
        ids = checked(s.SelectionSerializer, request.data)["resources"]
        return _answer(bulk.trash_many(actor=request.user, resource_ids=ids))


class Undo(APIView):
    @extend_schema(request=s.UndoSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Take back a change whose answer gave you an `undo`."""
        undo(actor=request.user, token=checked(s.UndoSerializer, request.data)["undo"])
        return Response(status=204)
