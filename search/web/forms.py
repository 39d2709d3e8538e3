from contextlib import suppress

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from resources.models.details import Language, Level, ResourceType
from resources.web.api.serializers import id_field
from search.engine.query import LONGEST_QUERY
from search.selectors.facets import TITLES
from search.selectors.results import Order, Search

MOST_CHOSEN = 20


class TypedText(serializers.CharField):
    """Whatever was typed. What is past the limit is not read."""

    def __init__(self, help_text: str) -> None:
        super().__init__(required=False, default="", help_text=help_text)

    def run_validation(self, data: object = None) -> str:
        return data[:LONGEST_QUERY].strip() if isinstance(data, str) else ""


def _several(child: serializers.Field) -> serializers.ListField:
    return serializers.ListField(child=child, required=False, max_length=MOST_CHOSEN)


class SearchQuerySerializer(serializers.Serializer):
    """The query string of a search, on a page or in the API."""

    q = TypedText('Words, "a phrase" and -excluded words. The first 500 characters are read.')
    tag = TypedText("Only resources with exactly this tag.")
    sort = serializers.ChoiceField(Order.choices, default=Order.RELEVANCE)
    type = _several(serializers.ChoiceField(ResourceType.choices))
    subject = _several(id_field())
    course = _several(id_field())
    level = _several(serializers.ChoiceField(Level.choices))
    language = _several(serializers.ChoiceField(Language.choices))


_FIELDS = SearchQuerySerializer().fields


def search_from(given: dict) -> Search:
    chosen = {name: given[name] for name in TITLES if given.get(name)}
    return Search(given.get("q", ""), given.get("tag", ""), given.get("sort", Order.RELEVANCE), chosen)


def search_in(query: QueryDict) -> Search:
    """For a page, where a filter that makes no sense is ignored."""
    given = {}
    for name, field in _FIELDS.items():
        if name in query:
            with suppress(serializers.ValidationError):
                given[name] = field.run_validation(field.get_value(query))
    return search_from(given)


class SynonymsForm(forms.Form):
    text = forms.CharField(
        label=_("Words that mean the same"),
        max_length=500,
        help_text=_(
            "With commas, each finds the others: “machine learning, 机器学习”. "
            "With => it works one way: “高数 => 高等数学”."
        ),
    )


class ChoiceSerializer(serializers.Serializer):
    q = TypedText("What was searched for.")
    resource = id_field()
