"""The API's endpoints that span apps."""

from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.selectors.people import get_person
from portal.core.web.api import checked
from portal.privacy import erase_account, personal_data
from resources.selectors.access import explain_access


class ErasureSerializer(serializers.Serializer):
    heir = serializers.CharField(required=False, help_text="Username of the teacher who gets its resources.")


class AccessSerializer(serializers.Serializer):
    is_listed = serializers.BooleanField()
    opens = serializers.BooleanField()
    grounds = serializers.ListField(child=serializers.CharField())
    obstacles = serializers.ListField(child=serializers.CharField())


class PersonalData(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, user_id: int) -> Response:
        """Everything held about an account: your own or, for an admin, anyone's."""
        return Response(personal_data(actor=request.user, user_id=user_id))

    @extend_schema(parameters=[ErasureSerializer], responses={204: None})
    def delete(self, request: Request, user_id: int) -> Response:
        """Erase the account and all that it did. This cannot be undone."""
        erase_account(actor=request.user, user_id=user_id, **checked(ErasureSerializer, request.query_params))
        return Response(status=204)


class Access(APIView):
    @extend_schema(responses=AccessSerializer)
    def get(self, request: Request, resource_id: int, user_id: int) -> Response:
        """Why a person can or cannot see a resource of yours."""
        access = explain_access(request.user, get_person(request.user, user_id), resource_id)
        return Response(AccessSerializer(access).data)


urlpatterns = [
    path("accounts/<id:user_id>/data/", PersonalData.as_view(), name="personal_data"),
    path("resources/<id:resource_id>/access/<id:user_id>/", Access.as_view(), name="access"),
]
