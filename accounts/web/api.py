from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.models import User
from accounts.selectors.people import people
from portal.core.web.api import paged


class PersonSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="__str__")


class MeSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "username", "name", "email", "role", "major", "year"]


class Me(APIView):
    @extend_schema(responses=MeSerializer)
    def get(self, request: Request) -> Response:
        """The account that the token belongs to."""
        return Response(MeSerializer(request.user).data)


class People(GenericAPIView):
    @extend_schema(parameters=[OpenApiParameter("q")], responses=PersonSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Find people by name or username, to share with or to trust."""
        return paged(request, people(request.user, request.query_params.get("q", "")), PersonSerializer)


urlpatterns = [
    path("me/", Me.as_view(), name="me"),
    path("people/", People.as_view(), name="people"),
]
