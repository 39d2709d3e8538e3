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
from scipy.sparse import csr_array

from portal.core.web.api import checked, paged
from recommender.engine.rough_kmeans import rough_kmeans
from recommender.engine.sparse import matrix, unit_rows
from resources.models import Resource
from search.selectors.results import Results
from search.selectors.topics import Sample, sample_of
from search.web.forms import SearchQuerySerializer, search_from, search_in
from search.web.pages import around

MOST_TOPICS = 6
MARGIN = 0.15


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
    if sample is None:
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
    """Places in the sample. Results that share no word with any other come last, together."""
    size = len(sample.resources)
    k = min(MOST_TOPICS, round(size**0.5))
    texts = unit_rows(
        matrix(sample.weights, sample.places, sample.words, (size, sample.words.max(initial=0) + 1))
    )
    # So few texts share so few words that each is near only to itself. Their main directions bring out the likeness.
    strengths, directions = np.linalg.eigh((texts @ texts.T).toarray())
    points = (directions * np.sqrt(strengths.clip(min=0)))[:, -(k + 1) :].round(4)
    upper = rough_kmeans(csr_array(points), k, margin=MARGIN).upper
    groups = sorted(column.nonzero()[0].tolist() for column in upper.T)
    for group in sorted(groups, key=len):
        # Two centres can settle on the same results, which would show one topic twice.
        if set(group) <= {place for other in groups if other is not group for place in other}:
            groups = [other for other in groups if other is not group]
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
