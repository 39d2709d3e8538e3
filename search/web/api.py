from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from portal.core.web.api import Pages, checked, paged
from resources.web.api.serializers import ResourceCardSerializer
from search.models import SynonymRule
from search.selectors.hits import Hit
from search.selectors.insights import PERIODS, insights
from search.selectors.results import Results
from search.selectors.suggestions import suggestions
from search.selectors.vocabulary import synonym_rules
from search.services.feedback import note_choice, note_search
from search.services.synonyms import delete_synonyms, save_synonyms
from search.web.forms import ChoiceSerializer, SearchQuerySerializer, search_from, search_in


class HitSerializer(ResourceCardSerializer):
    """Serializes a resource; `to_representation` takes the hit that holds it."""

    snippet = serializers.CharField(default="", help_text="Plain text.")
    highlights = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        default=list,
        help_text="The start and end of each match in the snippet, in characters.",
    )
    page_number = serializers.IntegerField(
        allow_null=True, help_text="Of the PDF page or slide that matches."
    )

    class Meta(ResourceCardSerializer.Meta):
        fields = [*ResourceCardSerializer.Meta.fields, "snippet", "highlights", "page_number"]

    def to_representation(self, hit: Hit) -> dict[str, Any]:
        snippet, highlights = "", []
        for text, is_match in hit.snippet:
            if is_match:
                highlights.append([len(snippet), len(snippet) + len(text)])
            snippet += text
        found = {"snippet": snippet, "highlights": highlights, "page_number": hit.page, "page": hit.link}
        return super().to_representation(hit.resource) | found


class OptionSerializer(serializers.Serializer):
    value = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    count = serializers.IntegerField()
    selected = serializers.BooleanField()


class ResultsSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    results = HitSerializer(many=True)
    facets = serializers.DictField(child=OptionSerializer(many=True))
    correction = serializers.CharField(allow_null=True)
    is_partial = serializers.BooleanField(help_text="No hit has all that was asked for.")


class SuggestionSerializer(serializers.Serializer):
    id = serializers.IntegerField(
        allow_null=True, help_text="Null where the suggestion is words to search for."
    )
    title = serializers.CharField()


class SynonymsSerializer(serializers.ModelSerializer):
    text = serializers.CharField(max_length=500, help_text='"a, b, c" or, for one way only, "a => b, c".')

    class Meta:
        model = SynonymRule
        fields = ["id", "text"]


class TallySerializer(serializers.Serializer):
    text = serializers.CharField()
    count = serializers.IntegerField()


class InsightsSerializer(serializers.Serializer):
    searches = serializers.IntegerField()
    misses = serializers.IntegerField()
    frequent = TallySerializer(many=True)
    fruitless = TallySerializer(many=True)


class PeriodSerializer(serializers.Serializer):
    days = serializers.IntegerField(min_value=1, max_value=PERIODS[-1], default=PERIODS[1])


class Searching(APIView):
    @extend_schema(
        parameters=[SearchQuerySerializer, OpenApiParameter("page", int), OpenApiParameter("page_size", int)],
        responses=ResultsSerializer,
    )
    def get(self, request: Request) -> Response:
        """Search the resources that you may see. Repeat a facet to choose several of its values."""
        results = Results(request.user, search_from(checked(SearchQuerySerializer, request.query_params)))
        if "page" not in request.query_params:
            note_search(actor=request.user, results=results)
        pages = Pages()
        hits: Any = pages.paginate_queryset(results, request)  # type: ignore[arg-type]
        found = {
            "count": len(results),
            "next": pages.get_next_link(),
            "previous": pages.get_previous_link(),
            "results": hits,
            "facets": {name: facet.options for name, facet in results.facets.items()},
            "correction": results.correction,
            "is_partial": results.is_partial,
        }
        return Response(ResultsSerializer(found).data)


class Suggestions(GenericAPIView):
    @extend_schema(parameters=[OpenApiParameter("q", str)], responses=SuggestionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Completions for what has been typed so far."""
        found = suggestions(request.user, search_in(request.query_params).text)
        return paged(request, found, SuggestionSerializer)


class Choices(APIView):
    @extend_schema(request=ChoiceSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Say that you opened a result, which lifts it a little for others who search the same."""
        given = checked(ChoiceSerializer, request.data)
        note_choice(actor=request.user, text=given["q"], resource_id=given["resource"])
        return Response(status=204)


class Insights(APIView):
    @extend_schema(parameters=[PeriodSerializer], responses=InsightsSerializer)
    def get(self, request: Request) -> Response:
        """Frequent searches, and those that found nothing."""
        days = checked(PeriodSerializer, request.query_params)["days"]
        return Response(InsightsSerializer(insights(request.user, days)).data)


class SynonymList(GenericAPIView):
    @extend_schema(responses=SynonymsSerializer(many=True))
    def get(self, request: Request) -> Response:
        return paged(request, synonym_rules(request.user), SynonymsSerializer)

    @extend_schema(request=SynonymsSerializer, responses={201: SynonymsSerializer})
    def post(self, request: Request) -> Response:
        rule = save_synonyms(actor=request.user, **checked(SynonymsSerializer, request.data))
        return Response(SynonymsSerializer(rule).data, status=201)


class OneSynonymRule(APIView):
    @extend_schema(request=SynonymsSerializer, responses=SynonymsSerializer)
    def put(self, request: Request, rule_id: int) -> Response:
        rule = save_synonyms(actor=request.user, rule_id=rule_id, **checked(SynonymsSerializer, request.data))
        return Response(SynonymsSerializer(rule).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, rule_id: int) -> Response:
        delete_synonyms(actor=request.user, rule_id=rule_id)
        return Response(status=204)
