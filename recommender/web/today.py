"""The home page, and the longer lists behind it."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from portal.core.web.replies import wants_fragment
from recommender.models import Shelf
from recommender.selectors.steering import subject_choices
from recommender.services.choosing import FOLLOWS
from recommender.services.lists import PAGE, show_daily_page, show_home, show_shelf

SHELVES_BESIDE_THE_LIST = 3


def home(request: HttpRequest) -> HttpResponse:
    shown = show_home(actor=request.user)
    is_newcomer = not shown.situation.touched and not shown.situation.preferences.changed_at
    shelves = list(shown.shelves.items())
    context = {
        "home": shown,
        "done": shown.completed + sum(item.is_opened for item in shown.today),
        "total": shown.completed + len(shown.today),
        "beside": shelves[:SHELVES_BESIDE_THE_LIST],
        "below": shelves[SHELVES_BESIDE_THE_LIST:],
        "is_newcomer": is_newcomer,
        "subjects": [subject for subject, _parts in subject_choices(request.user)] if is_newcomer else [],
    }
    return render(request, "recommender/home.html", context)


def more(request: HttpRequest, number: int) -> HttpResponse:
    if number < 2:
        raise Http404
    count, items = show_daily_page(actor=request.user, number=number)
    context = {
        "shelf": Shelf.MORE,
        "items": items,
        "next_page": number + 1 if count > number * PAGE else None,
    }
    return render(
        request, f"recommender/{'parts/more' if wants_fragment(request) else 'shelf'}.html", context
    )


def shelf(request: HttpRequest, name: str) -> HttpResponse:
    if name not in FOLLOWS:
        raise Http404
    context = {"shelf": Shelf(name), "items": show_shelf(actor=request.user, shelf=Shelf(name))}
    return render(request, "recommender/shelf.html", context)
