"""Query strings for searches one step away from this one."""

from dataclasses import dataclass, replace
from urllib.parse import urlencode

from search.selectors.facets import Facet, Option
from search.selectors.results import Order, Search

SHOWN_OPTIONS = 7

Linked = list[tuple[Option, str]]


@dataclass(frozen=True)
class LinkedFacet:
    facet: Facet
    shown: Linked
    more: Linked  # folded away


class Links:
    def __init__(self, search: Search) -> None:
        self._search = search

    def same(self) -> str:
        return _query_string(self._search)

    def without_tag(self) -> str:
        return _query_string(replace(self._search, tag=""))

    def without_filters(self) -> str:
        return _query_string(replace(self._search, tag="", chosen={}))

    def of_facet(self, facet: Facet) -> LinkedFacet:
        linked = [(option, self._toggled(facet.name, option)) for option in facet.options]
        last_chosen = max((place for place, option in enumerate(facet.options) if option.selected), default=0)
        shown = len(linked) if len(linked) <= SHOWN_OPTIONS + 1 else last_chosen + SHOWN_OPTIONS
        return LinkedFacet(facet, linked[:shown], linked[shown:])

    def _toggled(self, name: str, option: Option) -> str:
        """Choosing a subject moves within the tree; in other facets, choices add up."""
        others = [value for value in self._search.chosen.get(name, ()) if value != option.value]
        values = (
            others if option.selected else [option.value] if name == "subject" else [*others, option.value]
        )
        return _query_string(replace(self._search, chosen={**self._search.chosen, name: values}))


def _query_string(search: Search) -> str:
    order = "" if search.order == Order.RELEVANCE else search.order
    fields = {"q": search.text, "tag": search.tag, **search.chosen, "sort": order}
    return "?" + urlencode({name: value for name, value in fields.items() if value}, doseq=True)
