"""Search results grouped by rough k-means. It joins `search` to the engine, so it lives above both."""

from dataclasses import dataclass

import numpy as np
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from portal.core.web.api import checked, paged
from recommender.engine.rough_kmeans import rough_kmeans
from recommender.engine.sparse import matrix
from resources.models import Resource
from search.selectors.results import Results
from search.selectors.topics import Sample, sample_of
from search.web.forms import SearchQuerySerializer, search_from, search_in
from search.web.pages import around

MOST_TOPICS = 6
# A result adds to its own topic's centre, so among a few dozen no other centre comes as near as among students.
MARGIN = 0.1


@dataclass(frozen=True)
class Member:
    resource: Resource
    also_under: list[str]


@dataclass(frozen=True)
class Topic:
    label: str
    members: list[Member]


def topics_of(results: Results) -> list[Topic]:
    """The topic of the best result comes first. A result on a boundary is in each topic that it touches."""
    sample = sample_of(results)
    if not sample.resources:
        return []
    groups = _groups(sample)
    labels = [" · ".join(words) or _("Other results") for words in sample.labels(groups)]
    return [
        Topic(
            label,
            [
                Member(
                    sample.resources[place],
                    [
                        name
                        for name, other in zip(labels, groups, strict=True)
                        if other is not group and place in other
                    ],
                )
                for place in group
            ],
        )
        for label, group in zip(labels, groups, strict=True)
    ]


def _groups(sample: Sample) -> list[list[int]]:
    """Places in the sample. Words are weighed by their rarity within it, and one that joins nothing is dropped."""
    size, used = len(sample.resources), sample.counts > 0
    places, (words, columns, holders) = (
        used.nonzero()[0],
        np.unique(sample.keywords[used], return_inverse=True, return_counts=True),
    )
    weights = (
        np.log1p(sample.counts[used], dtype=np.float32)
        * (np.log((size + 1) / holders) * (holders > 1))[columns]
    )
    points = matrix(weights, places, columns, (size, len(words)))
    upper = rough_kmeans(points, min(MOST_TOPICS, round(size**0.5)), margin=MARGIN).upper
    groups = sorted(column.nonzero()[0].tolist() for column in upper.T)
    apart = np.flatnonzero(upper.sum(axis=1) == 0).tolist()
    return [*groups, apart] if apart else groups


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
