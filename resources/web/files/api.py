"""Uploading files, and downloading, reading and playing a resource's file."""

from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.actors import require
from accounts.models import Permission
from portal.core.web.api import checked, paged
from resources.formats.names import propose
from resources.selectors.audience import new_audience
from resources.selectors.files import get_file, playback_of
from resources.selectors.outline import get_run_section
from resources.selectors.resources import may_edit
from resources.services.playing import MOST_SPANS, record_playing
from resources.services.previews import page_picture
from resources.services.uploading import Batch, add_file
from resources.web.api.resources import take
from resources.web.api.serializers import CLASSIFICATION, AudienceSerializer, NewResourceSerializer, id_field
from resources.web.files.sending import download_response, picture_response

LONGEST_RECORDING = 10**6  # seconds


class VersionQuerySerializer(serializers.Serializer):
    version = serializers.IntegerField(
        required=False, help_text="Counted from 1. Without it, the live version."
    )


class ReadingSerializer(serializers.Serializer):
    name = serializers.CharField()
    kind = serializers.CharField(source="file.kind")
    is_read = serializers.BooleanField(source="file.is_read", help_text="False until a worker has read it.")
    page_count = serializers.IntegerField(source="file.page_count")
    seconds = serializers.FloatField(source="file.seconds", allow_null=True)
    problem = serializers.CharField(source="file.problem", help_text="Why it has no text, or not all of it.")
    explanation = serializers.CharField(
        default="", help_text="The problem in words, for those who can edit it."
    )


class TextPageSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    text = serializers.CharField()


def _seconds() -> serializers.FloatField:
    return serializers.FloatField(min_value=0, max_value=LONGEST_RECORDING)


class PlayingSerializer(VersionQuerySerializer):
    position = _seconds()
    duration = _seconds()
    played = serializers.ListField(
        child=serializers.ListField(child=_seconds(), min_length=2, max_length=2), max_length=MOST_SPANS
    )


class PlaybackSerializer(serializers.Serializer):
    position = serializers.FloatField()
    seconds_played = serializers.FloatField()
    is_finished = serializers.BooleanField()


class PathsSerializer(serializers.Serializer):
    paths = serializers.ListField(
        child=serializers.CharField(max_length=2000, trim_whitespace=False), max_length=20_000
    )


class ProposalSerializer(serializers.Serializer):
    path = serializers.CharField()
    title = serializers.CharField()
    folder = serializers.CharField()
    is_archive = serializers.BooleanField()


class UploadSerializer(NewResourceSerializer):
    file = serializers.FileField(max_length=255)
    title = serializers.CharField(required=False, help_text="Without it, one is made from the file's name.")
    folder = serializers.CharField(required=False, help_text="A section of `course`, or without that a tag.")
    course = id_field(required=False)
    section = id_field(required=False)
    keep_zips = serializers.BooleanField(default=False)
    add_duplicates = serializers.BooleanField(default=False)

    class Meta(NewResourceSerializer.Meta):
        fields = [
            *["file", "title", "folder", "course", "section", "keep_zips", "add_duplicates", "description"],
            *CLASSIFICATION,
            *AudienceSerializer().fields,
        ]


class UploadedSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    page = serializers.CharField(source="get_absolute_url")


class OutcomeSerializer(serializers.Serializer):
    path = serializers.CharField()
    status = serializers.CharField(help_text="added, duplicate, failed, or queued for a large ZIP")
    message = serializers.CharField()
    resource = UploadedSerializer(allow_null=True)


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


class Picture(BytesView):
    @extend_schema(parameters=[VersionQuerySerializer], responses={(200, "image/webp"): OpenApiTypes.BINARY})
    def get(self, request: Request, resource_id: int, number: int) -> HttpResponseBase:
        """A page of a PDF as a picture. An image has one page."""
        file = get_file(request.user, resource_id, _version(request)).file
        return picture_response(request, file.sha256, lambda: page_picture(file, number))


class Reading(APIView):
    @extend_schema(parameters=[VersionQuerySerializer], responses=ReadingSerializer)
    def get(self, request: Request, resource_id: int) -> Response:
        """What was found in the file."""
        held = get_file(request.user, resource_id, _version(request))
        explanation = held.file.explain_problem(held.name) if may_edit(request.user, held.resource) else ""
        return Response({**ReadingSerializer(held).data, "explanation": explanation})


class Text(GenericAPIView):
    @extend_schema(parameters=[VersionQuerySerializer], responses=TextPageSerializer(many=True))
    def get(self, request: Request, resource_id: int) -> Response:
        """The file's text, by page, slide or part."""
        file = get_file(request.user, resource_id, _version(request)).file
        return paged(request, file.text_pages.values("number", "text"), TextPageSerializer)


class Playing(APIView):
    @extend_schema(parameters=[VersionQuerySerializer], responses=PlaybackSerializer)
    def get(self, request: Request, resource_id: int) -> Response:
        held = get_file(request.user, resource_id, _version(request))
        return Response(PlaybackSerializer(playback_of(request.user, held)).data)

    @extend_schema(request=PlayingSerializer, responses=PlaybackSerializer)
    def post(self, request: Request, resource_id: int) -> Response:
        """Report when playing starts and every few seconds after. `played` lists [from, to] in seconds."""
        given = checked(PlayingSerializer, request.data)
        playback = record_playing(actor=request.user, resource_id=resource_id, **given)
        return Response(PlaybackSerializer(playback).data)


class Proposals(APIView):
    @extend_schema(request=PathsSerializer, responses=ProposalSerializer(many=True))
    def post(self, request: Request) -> Response:
        """Titles, sections and an order for a folder's files. Hidden and system files are left out."""
        require(request.user, Permission.TEACH)
        paths = checked(PathsSerializer, request.data)["paths"]
        return Response(ProposalSerializer(propose(paths), many=True).data)


class Uploads(APIView):
    @extend_schema(request={"multipart/form-data": UploadSerializer}, responses=OutcomeSerializer(many=True))
    def post(self, request: Request) -> Response:
        """Add a file, or each file in a ZIP, unless a resource that you can see has it. Safe to repeat.

        Without `visibility` it is for the audiences that you name, or else its course, or else the campus.
        """
        require(request.user, Permission.TEACH)  # before the body, which may be gigabytes, is read
        given = checked(UploadSerializer, request.data)
        course = (
            get_run_section(request.user, given["section"]).course_id
            if "section" in given
            else given.get("course")
        )
        audience = new_audience(take(given, AudienceSerializer().fields), course)
        naming = take(given, ("title", "folder"))
        options = take(given, ("course", "section", "keep_zips", "add_duplicates"))
        upload = given.pop("file")
        batch = Batch(audience, given, **options)
        outcomes = add_file(actor=request.user, batch=batch, upload=upload, **naming)
        return Response(OutcomeSerializer(outcomes, many=True).data)
