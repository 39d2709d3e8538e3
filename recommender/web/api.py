"""A student's recommendations, and how they steer them."""

from typing import Any

from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from portal.core.web.api import checked, paged
from recommender.models import Shelf
from recommender.selectors import steering as selectors
from recommender.services import steering
from recommender.services.choosing import FOLLOWS
from recommender.services.lists import PAGE, show_daily_page, show_shelf
from recommender.services.related import estimated_stars, show_similar
from recommender.web import serializers as s
from resources.selectors.resources import get_resource
from resources.web.api.serializers import ResourceCardSerializer


class Daily(APIView):
    @extend_schema(parameters=[s.PageQuerySerializer], responses=s.DailyPageSerializer)
    def get(self, request: Request) -> Response:
        """Today's ten, in the same order all day. Later pages give ten more each, and follow what you do."""
        number = checked(s.PageQuerySerializer, request.query_params)["page"]
        count, items = show_daily_page(actor=request.user, number=number)
        address = request.build_absolute_uri()
        page = {
            "count": count,
            "next": replace_query_param(address, "page", number + 1) if count > number * PAGE else None,
            "previous": replace_query_param(address, "page", number - 1) if number > 1 else None,
            "results": s.resources_with_reasons(items),
        }
        return Response(s.DailyPageSerializer(page).data)


class OneShelf(GenericAPIView):
    @extend_schema(
        parameters=[OpenApiParameter("name", location="path", enum=[shelf.value for shelf in FOLLOWS])],
        responses=s.RecommendationSerializer(many=True),
    )
    def get(self, request: Request, name: str) -> Response:
        """One of the home page's other shelves."""
        if name not in FOLLOWS:
            raise Http404
        items = show_shelf(actor=request.user, shelf=Shelf(name))
        return paged(request, s.resources_with_reasons(items), s.RecommendationSerializer)


class Similar(GenericAPIView):
    @extend_schema(responses=ResourceCardSerializer(many=True))
    def get(self, request: Request, resource_id: int) -> Response:
        """The ten whose texts are most like this one's."""
        similar = show_similar(
            actor=request.user, resource=get_resource(request.user, resource_id), most=PAGE
        )
        return paged(request, similar, ResourceCardSerializer)


class Estimate(APIView):
    @extend_schema(responses=s.EstimateSerializer)
    def get(self, request: Request, resource_id: int) -> Response:
        """The stars that you would give it. Null once you have rated it, and while there are too few ratings."""
        stars = estimated_stars(actor=request.user, resource=get_resource(request.user, resource_id))
        return Response({"stars": stars and round(stars, 2)})


class OneDismissal(APIView):
    @extend_schema(request=s.DismissalSerializer, responses=s.DismissalSerializer)
    def put(self, request: Request, resource_id: int) -> Response:
        """Keep it out of your lists."""
        given = checked(s.DismissalSerializer, request.data)
        return Response(
            s.DismissalSerializer(steering.dismiss(actor=request.user, resource_id=resource_id, **given)).data
        )

    @extend_schema(responses={204: None})
    def delete(self, request: Request, resource_id: int) -> Response:
        steering.undo_dismissal(actor=request.user, resource_id=resource_id)
        return Response(status=204)


class Dismissals(GenericAPIView):
    @extend_schema(responses=s.DismissalSerializer(many=True))
    def get(self, request: Request) -> Response:
        return paged(request, selectors.dismissals_of(request.user), s.DismissalSerializer)


class Interests(APIView):
    @extend_schema(responses=s.InterestsSerializer)
    def get(self, request: Request) -> Response:
        """What your lists go by."""
        preferences = selectors.preferences_of(request.user)
        interests: dict[str, Any] = {
            "personalised": preferences.is_personalised,
            "reset_at": preferences.reset_at,
            "subjects": [subject.pk for subject in selectors.chosen_subjects(request.user)],
            "studied": [
                {"subject": of, "share": share} for of, share in selectors.studied_subjects(request.user)
            ],
        }
        return Response(s.InterestsSerializer(interests).data)

    @extend_schema(request=s.InterestsSerializer, responses=s.InterestsSerializer)
    def patch(self, request: Request) -> Response:
        """Choose subjects, or turn personalisation off or on."""
        given = checked(s.InterestsSerializer, request.data, partial=True)
        steering.set_interests(actor=request.user, **given)
        return self.get(request)


class Reset(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """Start afresh: what you did until now no longer shapes your lists."""
        steering.reset_history(actor=request.user)
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Let your whole history count again."""
        steering.reset_history(actor=request.user, on=False)
        return Response(status=204)


class Goals(GenericAPIView):
    @extend_schema(responses=s.GoalSerializer(many=True))
    def get(self, request: Request) -> Response:
        return paged(request, selectors.goals_of(request.user), s.GoalSerializer)

    @extend_schema(request=s.GoalSerializer, responses={201: s.GoalSerializer})
    def post(self, request: Request) -> Response:
        goal = steering.add_goal(actor=request.user, **checked(s.GoalSerializer, request.data))
        return Response(s.GoalSerializer(goal).data, status=201)


class OneGoal(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, goal_id: int) -> Response:
        steering.remove_goal(actor=request.user, goal_id=goal_id)
        return Response(status=204)
