"""Small things that many pages do."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme
from django.utils.safestring import mark_safe

from portal.core.tables import csv_lines


def wants_fragment(request: HttpRequest) -> bool:
    """Whether htmx asks, and will put the answer into the page that is already open."""
    return "HX-Request" in request.headers


def back(request: HttpRequest, otherwise: str = "/") -> HttpResponse:
    """Return to the page that the form was on."""
    came_from = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(came_from, {request.get_host()})
    return redirect(came_from if is_ours else otherwise)


def page_of(request: HttpRequest, rows: Any, size: int = 24) -> Page:
    """The page that `?page=` asks for, or the nearest there is. Show it with the macro `pager`."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


def offer_undo(
    request: HttpRequest, text: str, action: str, fields: Mapping[str, object] | None = None
) -> None:
    """Say what was done, with a button that posts `fields` to `action` to take it back."""
    context = {"text": text, "action": action, "fields": fields or {}}
    messages.success(request, mark_safe(render_to_string("parts/undo.html", context, request)))


def csv_download(name: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "no-store"}
    return HttpResponse(csv_lines(header, rows), content_type="text/csv; charset=utf-8", headers=headers)
