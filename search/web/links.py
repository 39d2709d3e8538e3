"""Links to the searches that are one step away from this one."""

from dataclasses import dataclass, replace
from html import escape
from urllib.parse import urlencode

from django.utils.safestring import SafeString, mark_safe

from search.selectors.facets import Facet, Option
from search.selectors.results import Order, Search

SHOWN_OPTIONS = 7


@dataclass(frozen=True)
class LinkedFacet:
    facet: Facet
    shown: SafeString
    more: SafeString  # folded away
    chosen: list[tuple[str, str]]  # each label, with the link that takes it away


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
        """Choosing a subject moves within the tree; in other facets, choices add up."""
        picked = self._search.chosen.get(facet.name, ())
        start = self._with(facet.name, [] if facet.name == "subject" else list(picked))
        start += "&" * (start != "?") + facet.name + "="

        def link(option: Option) -> str:
            if option.selected:
                return self._with(facet.name, [value for value in picked if value != option.value])
            return f"{start}{option.value}"

        linked = [(option, link(option)) for option in facet.options]
        last_chosen = max((place for place, option in enumerate(facet.options) if option.selected), default=0)
        shown = len(linked) if len(linked) <= SHOWN_OPTIONS + 1 else last_chosen + SHOWN_OPTIONS
        chosen = [(option.label, link) for option, link in linked if option.selected]
        return LinkedFacet(facet, _as_html(linked[:shown]), _as_html(linked[shown:]), chosen)

    def _with(self, name: str, values: list[str | int]) -> str:
        return _query_string(replace(self._search, chosen={**self._search.chosen, name: values}))


def _query_string(search: Search) -> str:
    order = "" if search.order == Order.RELEVANCE else search.order
    fields = {"q": search.text, "tag": search.tag, **search.chosen, "sort": order}
    return "?" + urlencode({name: value for name, value in fields.items() if value}, doseq=True)


def _as_html(linked: list[tuple[Option, str]]) -> SafeString:
    """In a template, these few dozen links took a fifth of the page's time."""
    current = ' aria-current="true"'
    return mark_safe(
        "".join(
            f'<a href="{escape(link)}" class="depth-{option.depth}"{current * option.selected}>'
            f'{escape(option.label)}<span class="count">{option.count}</span></a>'
            for option, link in linked
        )
    )
