"""The results page, and what its scripts ask for."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from portal.core.errors import Invalid
from portal.core.web.replies import page_of
from search.selectors.results import Order, Results
from search.selectors.suggestions import suggestions
from search.services.feedback import note_choice, note_search
from search.web.forms import ChoiceSerializer, search_in
from search.web.links import Links

PAGE_SIZE = 10


def around(results: Results) -> dict[str, Any]:
    """What "search/frame.html" shows around the hits."""
    links = Links(results.search)
    return {
        "results": results,
        "search": results.search,
        "count": len(results),
        "links": links,
        "facets": [links.of_facet(facet) for facet in results.facets.values() if facet.options],
    }


@login_not_required
def results_page(request: HttpRequest) -> HttpResponse:
    search = search_in(request.GET)
    results = Results(request.user, search)
    if "page" not in request.GET:
        note_search(actor=request.user, results=results)
    correction, is_corrected = results.correction, False
    if correction and not results.is_answered:
        corrected = results.respelled(correction)
        if is_corrected := corrected.is_answered:
            results = corrected
    context = around(results) | {
        "page": page_of(request, results, PAGE_SIZE),
        "typed": search.text,
        "correction": correction,
        "is_corrected": is_corrected,
        "orders": Order.choices,
    }
    return render(request, "search/results.html", context)


@login_not_required
def suggest(request: HttpRequest) -> HttpResponse:
    found = suggestions(request.user, search_in(request.GET).text)
    return render(request, "search/suggestions.html", {"suggestions": found})


@require_POST
def chosen(request: HttpRequest) -> HttpResponse:
    given = ChoiceSerializer(data=request.POST)
    if not given.is_valid():
        raise Invalid(_("Say which resource was opened."), field="resource")
    note_choice(
        actor=request.user, text=given.validated_data["q"], resource_id=given.validated_data["resource"]
    )
    return HttpResponse(status=204)
