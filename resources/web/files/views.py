"""A resource's file, and pictures of it."""

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from portal.core.web.forms import cleaned
from portal.core.web.replies import wants_fragment
from resources.selectors.files import get_file
from resources.services.activity import record_view
from resources.services.previews import page_picture, thumbnail_of
from resources.web.files.sending import download_response, picture_response


class VersionForm(forms.Form):
    version = forms.IntegerField(required=False)


def version_asked(request: HttpRequest) -> int | None:
    return cleaned(VersionForm(request.GET))["version"]


@login_not_required
@require_safe
def download(request: HttpRequest, resource_id: int) -> HttpResponseBase:
    return download_response(request, resource_id, version_asked(request))


@login_not_required
@require_safe
def thumbnail(request: HttpRequest, resource_id: int) -> HttpResponse:
    file = get_file(request.user, resource_id, version_asked(request)).file
    return picture_response(request, file.sha256, lambda: thumbnail_of(file))


@login_not_required
@require_safe
def page(request: HttpRequest, resource_id: int, number: int) -> HttpResponse:
    file = get_file(request.user, resource_id, version_asked(request)).file
    return picture_response(request, file.sha256, lambda: page_picture(file, number))


@login_not_required
@require_safe
def read(request: HttpRequest, resource_id: int) -> HttpResponse:
    """The reader alone: as a wide page, or for htmx to turn a page in place."""
    held = get_file(request.user, resource_id, version_asked(request))
    if wants_fragment(request):
        return render(request, "files/viewer.html", {"resource": held.resource})
    record_view(actor=request.user, resource=held.resource)
    return render(request, "files/read.html", {"resource": held.resource})
