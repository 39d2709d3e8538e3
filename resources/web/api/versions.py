from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from portal.core.web.api import checked, paged
from resources.models import Resource
from resources.selectors.differences import differences
from resources.selectors.resources import get_editable, get_resource, get_version, version_before, versions_of
from resources.services.editing import restore_version, update_resource, withdraw_version
from resources.web.api import serializers as s


def _newest(request: Request, resource: Resource) -> Response:
    return Response(
        s.VersionSerializer(get_version(request.user, resource, resource.latest_version)).data, status=201
    )


class Versions(GenericAPIView):
    @extend_schema(responses=s.VersionSerializer(many=True))
    def get(self, request: Request, resource_id: int) -> Response:
        """Newest first."""
        return paged(
            request, versions_of(request.user, get_resource(request.user, resource_id)), s.VersionSerializer
        )

    @extend_schema(request=s.NewFileSerializer, responses={201: s.VersionSerializer})
    def post(self, request: Request, resource_id: int) -> Response:
        """Replace the file."""
        get_editable(request.user, resource_id)  # before the body, which may be gigabytes, is read
        given = checked(s.NewFileSerializer, request.data)
        upload = given.pop("file")
        saved = update_resource(
            actor=request.user, resource_id=resource_id, changes={}, upload=upload, **given
        )
        return _newest(request, saved)


class OneVersion(APIView):
    @extend_schema(responses=s.VersionSerializer)
    def get(self, request: Request, resource_id: int, number: int) -> Response:
        version = get_version(request.user, get_resource(request.user, resource_id), number)
        return Response(s.VersionSerializer(version).data)

    @extend_schema(request=s.WithdrawalSerializer, responses=s.VersionSerializer)
    def patch(self, request: Request, resource_id: int, number: int) -> Response:
        """Hide an earlier version from readers, or show it again."""
        withdrawn = checked(s.WithdrawalSerializer, request.data)["is_withdrawn"]
        withdraw_version(actor=request.user, resource_id=resource_id, number=number, withdrawn=withdrawn)
        return self.get(request, resource_id, number)


class Differences(APIView):
    @extend_schema(responses=s.DifferencesSerializer)
    def get(self, request: Request, resource_id: int, number: int) -> Response:
        """What this version changed."""
        resource = get_resource(request.user, resource_id)
        version = get_version(request.user, resource, number)
        changes = differences(version_before(request.user, resource, number), version)
        return Response(s.DifferencesSerializer(changes).data)


class Restore(APIView):
    @extend_schema(request=s.RestoreSerializer, responses={201: s.VersionSerializer})
    def post(self, request: Request, resource_id: int, number: int) -> Response:
        """Bring this version back, as a new one."""
        given = checked(s.RestoreSerializer, request.data)
        return _newest(
            request, restore_version(actor=request.user, resource_id=resource_id, number=number, **given)
        )
