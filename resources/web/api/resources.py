"""Resources, their audience and the trash."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.actors import require
from accounts.models import Permission
from portal.core.web.api import Pages, checked, paged
from resources.models import ResourceQuerySet
from resources.selectors.audience import audience_of, new_audience
from resources.selectors.browsing import Filters, Library
from resources.selectors.cards import for_cards, with_entries
from resources.selectors.own import own_resources, trash_of
from resources.selectors.resources import get_controlled, get_editable, get_resource
from resources.selectors.subjects import subject_tree
from resources.services.editing import create_resource, update_resource
from resources.services.sharing import change_audience, transfer_resource
from resources.services.trash import purge_resource, restore_from_trash, trash_resource
from resources.web.api import serializers as s


def paged_cards(request: Request, resources: ResourceQuerySet) -> Response:
    pages = Pages()
    shown = with_entries(request.user, pages.paginate_queryset(for_cards(resources), request) or [])
    return pages.get_paginated_response(s.ResourceCardSerializer(shown, many=True).data)


def whole(request: Request, resource_id: int, status: int = 200) -> Response:
    resource = with_entries(request.user, [get_resource(request.user, resource_id)])[0]
    return Response(s.ResourceSerializer(resource).data, status=status)


def take(given: dict[str, Any], names: Any) -> dict[str, Any]:
    return {name: given.pop(name) for name in names if name in given}


class Resources(GenericAPIView):
    @extend_schema(parameters=[s.LibraryQuerySerializer], responses=s.ResourceCardSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The resources that you may see."""
        query = checked(s.LibraryQuerySerializer, request.query_params)
        sort = query.pop("sort")
        return paged(request, Library(request.user, Filters(**query), sort), s.ResourceCardSerializer)

    @extend_schema(request=s.NewResourceSerializer, responses={201: s.ResourceSerializer})
    def post(self, request: Request) -> Response:
        """Add a resource. Without `visibility` it is for the campus, or only for the audiences that you name."""
        require(request.user, Permission.TEACH)  # before the body, which may be gigabytes, is read
        given = checked(s.NewResourceSerializer, request.data)
        audience = new_audience(take(given, s.AudienceSerializer().fields))
        upload = given.pop("file", None)
        resource = create_resource(actor=request.user, details=given, upload=upload, audience=audience)
        return whole(request, resource.pk, status=201)


class OneResource(APIView):
    @extend_schema(responses=s.ResourceSerializer)
    def get(self, request: Request, resource_id: int) -> Response:
        return whole(request, resource_id)

    @extend_schema(request=s.ResourceChangeSerializer, responses=s.ResourceSerializer)
    def patch(self, request: Request, resource_id: int) -> Response:
        """Change the fields that you send. A change of details or file is a new version."""
        get_editable(request.user, resource_id)
        given = checked(s.ResourceChangeSerializer, request.data, partial=True)
        update_resource(
            actor=request.user,
            resource_id=resource_id,
            audience_changes=take(given, s.AudienceSerializer().fields),
            upload=given.pop("file", None),
            **take(given, s.SavingSerializer().fields),
            changes=given,
        )
        return whole(request, resource_id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, resource_id: int) -> Response:
        """Move it to the trash, for 30 days."""
        trash_resource(actor=request.user, resource_id=resource_id)
        return Response(status=204)


class Sharing(APIView):
    @extend_schema(responses=s.AudienceSerializer)
    def get(self, request: Request, resource_id: int) -> Response:
        return Response(s.AudienceSerializer(audience_of(get_controlled(request.user, resource_id))).data)

    @extend_schema(request=s.AudienceSerializer, responses=s.AudienceSerializer)
    def patch(self, request: Request, resource_id: int) -> Response:
        """Each list that you send replaces the one before."""
        changes = checked(s.AudienceSerializer, request.data, partial=True)
        resource = change_audience(actor=request.user, resource_id=resource_id, **changes)
        return Response(s.AudienceSerializer(audience_of(resource)).data)


class Transfer(APIView):
    @extend_schema(request=s.TransferSerializer, responses=s.ResourceSerializer)
    def post(self, request: Request, resource_id: int) -> Response:
        """Hand it to another teacher. The former owner stays a co-editor."""
        owner = checked(s.TransferSerializer, request.data)["owner"]
        transfer_resource(actor=request.user, resource_id=resource_id, user_id=owner)
        return whole(request, resource_id)


class Own(GenericAPIView):
    @extend_schema(responses=s.ResourceCardSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The resources that you own or co-edit."""
        return paged_cards(request, own_resources(request.user))


class Trash(GenericAPIView):
    @extend_schema(responses=s.ResourceCardSerializer(many=True))
    def get(self, request: Request) -> Response:
        return paged_cards(request, trash_of(request.user))


class Trashed(APIView):
    @extend_schema(request=None, responses=s.ResourceSerializer)
    def post(self, request: Request, resource_id: int) -> Response:
        """Take it out of the trash."""
        restore_from_trash(actor=request.user, resource_id=resource_id)
        return whole(request, resource_id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, resource_id: int) -> Response:
        """Delete it for good."""
        purge_resource(actor=request.user, resource_id=resource_id)
        return Response(status=204)


class Subjects(GenericAPIView):
    @extend_schema(responses=s.SubjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The subject tree, each subject before those below it."""
        return paged(request, [subject for subject, _ in subject_tree().walk()], s.SubjectSerializer)
