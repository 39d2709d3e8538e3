"""How refusals and faults look in a page."""

import logging
import sys
from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.defaultfilters import filesizeformat
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from portal.core.errors import Conflict, DomainError, Forbidden, Invalid, NotFound, ServerError, TooLarge
from portal.core.outages import outage_behind
from portal.core.web.replies import wants_fragment

logger = logging.getLogger(__name__)

DUPLICATE_ROW, VANISHED_ROW = "23505", "23503"  # PostgreSQL's codes


class RefusalMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # PostgreSQL cannot hold this character, and no person types it.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return refusal(request, Invalid(_("Text cannot contain a null character.")))
        length, most = request.META.get("CONTENT_LENGTH") or "", settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if request.content_type != "multipart/form-data" and length.isdecimal() and int(length) > most:
            message = _("A request without files may be at most %(limit)s. Send less at a time.")
            request.META["CONTENT_LENGTH"] = "0"  # So that showing the refusal does not read it.
            return refusal(request, TooLarge(message % {"limit": filesizeformat(most)}))
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, DomainError):
            if not (passing := outage_behind(error) or _lost_race(error)):
                return None
            logger.warning("%s %s was not served: %s", request.method, request.path, error)
            return refusal(request, passing)
        if isinstance(error, Forbidden | NotFound) and not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        return refusal(request, error)


def _lost_race(error: Exception) -> Conflict | None:
    """On SQLite writers take turns. On PostgreSQL two can pass one check, as when a button is pressed twice."""
    if getattr(error.__cause__, "sqlstate", None) in (DUPLICATE_ROW, VANISHED_ROW):
        return Conflict(_("Another request changed this at the same moment. Reload to see how it stands."))
    return None


def refusal(request: HttpRequest, error: DomainError) -> HttpResponse:
    answer: dict[str, Any] = {"status": error.status, "headers": error_headers(error)}
    if request.path.startswith("/api/"):
        return JsonResponse(error_body(error), **answer)
    if wants_fragment(request):
        return HttpResponse(error.message, content_type="text/plain; charset=utf-8", **answer)
    if error.status >= 500:  # This page uses no database, which may be what failed.
        return HttpResponse(render_to_string("fault.html", {"error": error}), **answer)
    return HttpResponse(render_to_string("refusal.html", {"error": error}, request), **answer)


def error_headers(error: DomainError) -> dict[str, str]:
    return {"Retry-After": str(error.retry_after)} if error.retry_after else {}


def error_body(error: DomainError) -> dict[str, object]:
    """The API's one format for errors."""
    fields = {error.field: [error.message]} if error.field else {}
    return {"code": error.code, "detail": error.message, "fields": fields}


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, NotFound(_("There is no page at this address.")))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Plain, since Django refuses these before it knows whose request it is."""
    if outage := outage_behind(exception):  # Django blames the request for a session that it cannot save.
        return refusal(request, outage)
    text = _("The portal could not read this request. It may be too large, or have been cut off.")
    if isinstance(exception, DisallowedHost):
        text = _("The portal does not answer at this address. Its admin can name it in STUDYSHELF_URL.")
    if request.path.startswith("/api/"):
        return JsonResponse(error_body(Invalid(text)), status=400)
    return HttpResponse(text, status=400, content_type="text/plain; charset=utf-8")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return refusal(
        request, Forbidden(_("This form has expired. Go back, reload the page and send it again."))
    )


def server_error(request: HttpRequest) -> HttpResponse:
    unknown = ServerError(_("The portal could not finish this request. Try again in a moment."))
    return refusal(request, outage_behind(sys.exception()) or unknown)
