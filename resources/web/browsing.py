"""Pages that list resources."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from portal.core.outages import in_passing
from portal.core.web.replies import page_of
from resources.models.details import Language, Level, ResourceType
from resources.selectors import browsing
from resources.selectors.cards import cards, for_cards
from resources.selectors.notifications import notifications_of
from resources.selectors.own import own_resources, trash_of
from resources.selectors.shelves import Shelf, shelf_of
from resources.services.notifications import mark_notifications_read
from resources.web.forms import LibraryForm


@login_not_required
def library(request: HttpRequest) -> HttpResponse:
    form = LibraryForm(request.GET)
    form.is_valid()
    chosen = {name: value for name, value in form.cleaned_data.items() if value}
    sort = chosen.pop("sort", browsing.Sort.NEWEST)
    filters = browsing.Filters(**chosen)
    found = browsing.Library(request.user, filters, sort)
    tree = found.tree
    path = tree.path(filters.subject)
    # At a knowledge point, its siblings are the useful places to go.
    branch = path if tree.children(filters.subject) else path[:-1]
    context = {
        "page": page_of(request, found),
        "filters": filters,
        "is_filtered": bool(chosen),
        "sort": sort,
        "subject": path[-1] if path else None,
        "branch": branch,
        "subjects": found.subjects_under(branch[-1].pk if branch else None),
        "teacher": filters.teacher and browsing.teachers(request.user).filter(pk=filters.teacher).first(),
        "types": ResourceType.choices,
        "levels": Level.choices,
        "languages": Language.choices,
        "sorts": browsing.Sort.choices,
    }
    return render(request, "resources/library.html", context)


@login_not_required
def teachers(request: HttpRequest) -> HttpResponse:
    page = page_of(request, browsing.teachers(request.user, request.GET.get("q", "")), 60)
    return render(request, "resources/teachers.html", {"page": page})


def shelf(request: HttpRequest, name: str = Shelf.PLAN) -> HttpResponse:
    if name not in Shelf.values:
        raise Http404
    page = page_of(request, shelf_of(request.user, Shelf(name)))
    page.object_list = cards(request.user, page.object_list)
    return render(request, "resources/shelf.html", {"page": page, "shelf": name})


def own(request: HttpRequest) -> HttpResponse:
    page = page_of(request, for_cards(own_resources(request.user, request.GET.get("q", ""))), 50)
    return render(request, "resources/own.html", {"page": page})


def trash(request: HttpRequest) -> HttpResponse:
    page = page_of(request, for_cards(trash_of(request.user)), 50)
    return render(request, "resources/trash.html", {"page": page})


def notifications(request: HttpRequest) -> HttpResponse:
    page = page_of(request, notifications_of(request.user), 50)
    if unread := [notification.pk for notification in page if not notification.is_read]:
        with in_passing():
            mark_notifications_read(actor=request.user, ids=unread)
    return render(request, "resources/notifications.html", {"page": page})
