"""Files as responses: in ranges, under their own names, and never as a page of the portal."""

import re
from collections.abc import Callable, Iterator

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header

from portal.core.storage import open_stretch
from resources.formats.kinds import content_type_of
from resources.selectors.files import HeldFile, get_file
from resources.services.activity import record_view
from resources.services.storing import missing_file_refused

CHUNK = 2**18
# A player asks for all the rest of a recording, and then reads it at the pace of playing. Given less, it asks again.
MOST_FOR_A_PLAYER = 8 * 2**20
ONE_RANGE = re.compile(r"bytes=[ \t]*([0-9]{0,30})-([0-9]{0,30})[ \t]*", re.IGNORECASE)
# A browser may keep a copy, but must ask before each use, so that permission is checked every time.
ASK_EVERY_TIME = "private, no-cache"


def download_response(request: HttpRequest, resource_id: int, version: int | None) -> HttpResponseBase:
    held = get_file(request.user, resource_id, version)
    size, etag = held.file.size, f'"{held.file.sha256}"'
    wanted = _wanted(request, size, etag)
    response: HttpResponseBase | None = _unless_changed(request, etag)
    if response is None and wanted is not None and not wanted:
        response = HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    elif response is None:
        response = _bytes_of(held, wanted, with_body=request.method != "HEAD")
    # Seeking in a video, or going on with a download, is not another view.
    if request.method == "GET" and response.status_code < 400 and (wanted is None or 0 in wanted):
        record_view(actor=request.user, resource=held.resource)
    response["ETag"], response["Cache-Control"], response["Accept-Ranges"] = etag, ASK_EVERY_TIME, "bytes"
    # Through its cache, Chromium would ask for the rest with an end, and get all of it.
    if _is_player(request):
        response["Cache-Control"] = "no-store"
    response["Content-Security-Policy"] = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
    return response


def picture_response(request: HttpRequest, tag: str, picture: Callable[[], bytes]) -> HttpResponse:
    etag = f'"{tag}"'
    response = _unless_changed(request, etag) or HttpResponse(picture(), content_type="image/webp")
    response["ETag"], response["Cache-Control"] = etag, ASK_EVERY_TIME
    return response


def byte_range(header: str, size: int) -> range | None:
    """The bytes that a Range header asks for: empty if they are past the end, and None for the whole file.

    As RFC 9110 allows, a header that is malformed or lists several ranges is ignored.
    """
    match = ONE_RANGE.fullmatch(header)
    first, last = match.groups() if match else ("", "")
    if not first:
        return range(max(size - int(last), 0), size) if last else None
    if last and int(last) < int(first):
        return None
    return range(min(int(first), size), min(int(last) + 1, size) if last else size)


def _wanted(request: HttpRequest, size: int, etag: str) -> range | None:
    """Ranges are only for GET, and an empty file has none."""
    if request.method != "GET" or not size or request.headers.get("If-Range", etag) != etag:
        return None
    wanted = byte_range(asked := request.headers.get("Range", ""), size)
    return wanted[:MOST_FOR_A_PLAYER] if wanted and _is_player(request) and asked.endswith("-") else wanted


def _is_player(request: HttpRequest) -> bool:
    return request.headers.get("Sec-Fetch-Dest") in ("video", "audio")


def _unless_changed(request: HttpRequest, etag: str) -> HttpResponse | None:
    # With no date of change, RFC 9110 has this header ignored, where Django would refuse the request.
    request.META.pop("HTTP_IF_UNMODIFIED_SINCE", None)
    return get_conditional_response(request, etag=etag)


def _bytes_of(held: HeldFile, wanted: range | None, *, with_body: bool) -> StreamingHttpResponse:
    span = wanted or range(held.file.size)
    response = StreamingHttpResponse(
        _Stretch(held.file.storage_name, span) if with_body else [],
        status=206 if wanted else 200,
        content_type=content_type_of(held.file.suffix),
    )
    response["Content-Length"] = len(span)
    response["Content-Disposition"] = str(content_disposition_header(True, held.name))
    if wanted:
        response["Content-Range"] = f"bytes {span.start}-{span.stop - 1}/{held.file.size}"
    return response


class _Stretch:
    """Part of a file, in chunks. The response closes it, even if nothing was read."""

    def __init__(self, name: str, span: range) -> None:
        with missing_file_refused():
            self.file = open_stretch(name, span)
        self.span, self.close = span, self.file.close

    def __iter__(self) -> Iterator[bytes]:
        for start in self.span[::CHUNK]:
            yield self.file.read(min(CHUNK, self.span.stop - start))
