"""A student's own activity, shelf and notifications."""

from typing import Any

from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from portal.core.web.api import Pages, checked, paged
from resources.selectors.cards import cards
from resources.selectors.notifications import notifications_of
from resources.selectors.ratings import own_rating, reviews_of
from resources.selectors.resources import get_resource
from resources.selectors.shelves import Shelf, shelf_of
from resources.services.activity import mark_resource, rate_resource, record_view, remove_rating
from resources.services.notifications import mark_notifications_read
from resources.web.api import serializers as s
from resources.web.api.resources import whole


class Views(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, resource_id: int) -> Response:
        """Record that you opened it. Reading its details through the API does not."""
        record_view(actor=request.user, resource=get_resource(request.user, resource_id))
        return Response(status=204)


class Marks(APIView):
    @extend_schema(request=s.MarksSerializer, responses=s.ResourceSerializer)
    def patch(self, request: Request, resource_id: int) -> Response:
        """Favourite, plan or complete it, or take that back."""
        for mark, on in checked(s.MarksSerializer, request.data, partial=True).items():
            mark_resource(actor=request.user, resource_id=resource_id, mark=mark, on=on)
        return whole(request, resource_id)


class OwnRating(APIView):
    @extend_schema(responses=s.RatingSerializer)
    def get(self, request: Request, resource_id: int) -> Response:
        if rating := own_rating(request.user, get_resource(request.user, resource_id)):
            return Response(s.RatingSerializer(rating).data)
        raise Http404

    @extend_schema(request=s.NewRatingSerializer, responses=s.RatingSerializer)
    def put(self, request: Request, resource_id: int) -> Response:
        given = checked(s.NewRatingSerializer, request.data)
        return Response(
            s.RatingSerializer(rate_resource(actor=request.user, resource_id=resource_id, **given)).data
        )

    @extend_schema(responses={204: None})
    def delete(self, request: Request, resource_id: int) -> Response:
        remove_rating(actor=request.user, resource_id=resource_id)
        return Response(status=204)


class Reviews(GenericAPIView):
    @extend_schema(responses=s.RatingSerializer(many=True))
    def get(self, request: Request, resource_id: int) -> Response:
        """The ratings that come with a written review."""
        return paged(
            request, reviews_of(request.user, get_resource(request.user, resource_id)), s.RatingSerializer
        )


class OwnShelf(GenericAPIView):
    @extend_schema(
        parameters=[OpenApiParameter("name", location="path", enum=Shelf.values)],
        responses=s.ResourceCardSerializer(many=True),
    )
    def get(self, request: Request, name: str) -> Response:
        if name not in Shelf.values:
            raise Http404
        pages = Pages()
        ids: Any = pages.paginate_queryset(shelf_of(request.user, Shelf(name)), request)  # type: ignore[arg-type]
        return pages.get_paginated_response(
            s.ResourceCardSerializer(cards(request.user, ids), many=True).data
        )


class Notifications(GenericAPIView):
    @extend_schema(responses=s.NotificationSerializer(many=True))
    def get(self, request: Request) -> Response:
        return paged(request, notifications_of(request.user), s.NotificationSerializer)

    @extend_schema(request=s.ReadSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Mark some as read."""
        mark_notifications_read(actor=request.user, **checked(s.ReadSerializer, request.data))
        return Response(status=204)
