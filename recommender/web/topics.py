"""Search results by topic, as a page and in the API."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from portal.core.web.api import checked, paged
from recommender.selectors.topics import topics_of
from search.selectors.results import Results
from search.web.forms import SearchQuerySerializer, search_from, search_in
from search.web.pages import around


@login_not_required
def page(request: HttpRequest) -> HttpResponse:
    results = Results(request.user, search_in(request.GET))
    topics = topics_of(results)
    grouped = len({member.resource.pk for topic in topics for member in topic.members})
    return render(request, "search/topics.html", around(results) | {"topics": topics, "grouped": grouped})


class TopicMemberSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="resource.pk")
    title = serializers.CharField(source="resource.title")
    also_under = serializers.ListField(child=serializers.CharField())


class TopicSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    resources = TopicMemberSerializer(source="members", many=True)


class Topics(GenericAPIView):
    @extend_schema(parameters=[SearchQuerySerializer], responses=TopicSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The best results of a search, grouped into labelled topics."""
        results = Results(request.user, search_from(checked(SearchQuerySerializer, request.query_params)))
        return paged(request, topics_of(results), TopicSerializer)
