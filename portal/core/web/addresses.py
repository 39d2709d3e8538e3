"""Addresses in pages. A page has a hundred, and Django takes longer over each than over a card's other parts."""

from functools import cache, lru_cache
from urllib.parse import urlencode

from django.http import HttpRequest
from django.templatetags.static import static as find_static
from django.urls import reverse
from markupsafe import Markup

# Stands in for an id while a route is reversed.
_SOME_ID = 987_654_321


def url(name: str, *args: object) -> str:
    """As `reverse`, which runs once for a route and its words. Ids are then filled in."""
    if len(args) == 1 and type(args[0]) is int:
        return _route(name, None).format(args[0])
    ids = [arg for arg in args if type(arg) is int]
    return _route(name, *[None if type(arg) is int else arg for arg in args]).format(*ids)


@lru_cache(maxsize=1024)
def _route(name: str, *words: object) -> str:
    """The path with {} for each None. `reverse` quotes any other brace."""
    stand_in = _SOME_ID
    while any(str(stand_in) in str(word) for word in words):
        stand_in += 1
    path = reverse(name, args=[stand_in if word is None else word for word in words])
    return path.replace(str(stand_in), "{}")


@cache
def static(path: str) -> str:
    return find_static(path)


@cache
def icon(name: str) -> Markup:
    """A decorative symbol from static/icons.svg."""
    html = Markup('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>')
    return html.format(static("icons.svg"), name)


def querystring(request: HttpRequest, /, **changes: object) -> str:
    """The request's query with these values set. None takes one away."""
    query = {
        name: value for name, value in (dict(request.GET.lists()) | changes).items() if value is not None
    }
    return f"?{urlencode(query, doseq=True)}" if query or request.GET else ""


def toggled(request: HttpRequest, name: str, value: object) -> str:
    """The request's query with a filter set to `value`, or taken away if it has that value, from the first page."""
    is_set = request.GET.getlist(name) == [str(value)]
    return querystring(request, **{name: None if is_set else value, "page": None})
