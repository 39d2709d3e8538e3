"""The university's logo and colours, as files that pages link."""

from base64 import b64decode
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.contrib.staticfiles import finders
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from portal.core.branding import colours, current
from portal.core.models import Branding
from portal.core.web.addresses import static, url


def branding_file(branding: Branding, name: str) -> str:
    """The address of "logo", "icon" or "colours"."""
    return url("branding", branding.stamp, name) if branding.stamp else static("favicon.svg")


@login_not_required
@require_safe
def file(request: HttpRequest, stamp: str, name: str) -> HttpResponse:
    # The page may come from a process that has heard of a change before this one.
    branding = current.branding() if stamp == current.branding().stamp else current.refreshed()
    if name == "colours":
        response = HttpResponse(colours.stylesheet(branding.colour), content_type="text/css")
    elif name not in ("logo", "icon"):
        raise Http404
    elif branding.logo:
        response = HttpResponse(b64decode(getattr(branding, name)), content_type="image/png")
    else:
        ours = Path(str(finders.find("favicon.svg"))).read_text()
        tinted = ours.replace(Branding.OWN_COLOUR, colours.deep_shade(branding.colour))
        response = HttpResponse(tinted, content_type="image/svg+xml")
    response["Cache-Control"] = "public, max-age=86400" if stamp == branding.stamp else "no-cache"
    return response
