"""A resource's page, and what a student does there."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from portal.core.errors import Invalid
from portal.core.web.forms import cleaned
from portal.core.web.replies import back, page_of, wants_fragment
from resources.models import Resource
from resources.selectors.cards import with_entries
from resources.selectors.ratings import own_rating, review_list
from resources.selectors.resources import get_resource, may_control, may_edit, may_rate
from resources.selectors.subjects import subject_tree
from resources.services.activity import MARKS, mark_resource, rate_resource, record_view, remove_rating
from resources.web.forms import RatingForm

REVIEWS_SHOWN = 5


@login_not_required
def detail(request: HttpRequest, resource_id: int) -> HttpResponse:
    resource = with_entries(request.user, [get_resource(request.user, resource_id)])[0]
    context = _rating_context(request, resource) | {
        "subject_path": subject_tree().path(resource.subject_id) if resource.subject_id else [],
        "may_edit": may_edit(request.user, resource),
        "may_control": may_control(request.user, resource),
        "has_news": resource.has_news,
    }
    record_view(actor=request.user, resource=resource)
    return render(request, "resources/detail.html", context)


@require_POST
def mark(request: HttpRequest, resource_id: int) -> HttpResponse:
    """The button is named "set" or "clear", so that pressing it twice does no harm."""
    name = request.POST.get("set") or request.POST.get("clear")
    if name not in MARKS:
        raise Invalid(_("Choose favourite, planned or completed."))
    resource = mark_resource(actor=request.user, resource_id=resource_id, mark=name, on="set" in request.POST)
    if not wants_fragment(request):
        return back(request, resource.get_absolute_url())
    context = {"resource": resource, "labelled": "labelled" in request.POST, "focus": name}
    return render(request, "resources/parts/marks.html", context)


@require_POST
def rate(request: HttpRequest, resource_id: int) -> HttpResponse:
    given = cleaned(RatingForm(request.POST))
    if given["stars"]:
        comment = given["comment"] if "comment" in request.POST else None
        rate_resource(actor=request.user, resource_id=resource_id, stars=given["stars"], comment=comment)
    else:
        remove_rating(actor=request.user, resource_id=resource_id)
    resource = get_resource(request.user, resource_id)
    if not wants_fragment(request):
        return back(request, resource.get_absolute_url())
    return render(request, "resources/parts/ratings.html", _rating_context(request, resource))


def reviews(request: HttpRequest, resource_id: int) -> HttpResponse:
    resource = get_resource(request.user, resource_id)
    page = page_of(request, review_list(request.user, resource))
    return render(request, "resources/reviews.html", {"resource": resource, "page": page})


def _rating_context(request: HttpRequest, resource: Resource) -> dict[str, Any]:
    newest = review_list(request.user, resource)[: REVIEWS_SHOWN + 1]
    return {
        "resource": resource,
        "may_rate": may_rate(request.user, resource),
        "own_rating": own_rating(request.user, resource),
        "star_values": range(1, 6),
        "reviews": newest[:REVIEWS_SHOWN],
        "has_more_reviews": len(newest) > REVIEWS_SHOWN,
    }
