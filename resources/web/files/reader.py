"""What the reader in a page shows of a file."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest

from resources.formats.kinds import Kind
from resources.models import Resource, Version
from resources.selectors.files import file_of, playback_of, text_pages
from resources.selectors.resources import get_version, may_edit
from resources.web.files.views import version_asked

SLIDES_AT_ONCE = 10
# Small pictures are shown as they are, which keeps them sharp and keeps animations moving.
SHOWN_AS_IT_IS = 2**20


def opened_file(request: HttpRequest, resource: Resource, version: Version | None) -> dict[str, Any]:
    """The file of the version given, else of `?version=`, else of the live one, open at `?page=`."""
    if not version and (asked := version_asked(request)) is not None:
        version = get_version(request.user, resource, asked)
    if not (held := file_of(resource, version)):
        return {}
    file = held.file
    number = Paginator(range(file.page_count), 1).get_page(request.GET.get("page")).number
    step = SLIDES_AT_ONCE if file.kind == Kind.SLIDES else 1
    is_played = file.kind in (Kind.VIDEO, Kind.AUDIO)
    return {
        "held": held,
        "explanation": file.problem and may_edit(request.user, resource) and file.explain_problem(held.name),
        "number": number,
        "previous": max(number - step, 1) if number > 1 else None,
        "next": number + step if number + step <= file.page_count else None,
        "pages": text_pages(file, number, number + step),
        "is_original": file.suffix in ("svg", "gif")
        or ("tif" not in file.suffix and file.size < SHOWN_AS_IT_IS),
        "playback": playback_of(request.user, held) if is_played and request.user.is_authenticated else None,
    }
