"""Downloading and reading a resource's file."""

from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from portal.core.web.api import checked
from resources.web.files.sending import download_response


class VersionQuerySerializer(serializers.Serializer):
    version = serializers.IntegerField(
        required=False, help_text="Counted from 1. Without it, the live version."
    )


def _version(request: Request) -> int | None:
    return checked(VersionQuerySerializer, request.query_params).get("version")


class BytesView(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client that accepts only PDF or images is not refused for not accepting JSON."""
        return super().perform_content_negotiation(request, force=True)


class Download(BytesView):
    @extend_schema(parameters=[VersionQuerySerializer], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, resource_id: int) -> HttpResponseBase:
        """The file, or with a `Range` header a part of it. It counts as a view."""
        return download_response(request, resource_id, _version(request))
