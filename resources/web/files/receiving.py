"""Every multipart request: refused by its length before it is read, and taken whole or not at all."""

from typing import Any

from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParser, MultiPartParserError
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from accounts.actors import Actor, can
from accounts.models import Permission
from portal.core.errors import DomainError, Forbidden, Invalid
from portal.core.web.errors import refusal
from resources.models import Resource
from resources.selectors.allowance import check_disk, check_room, check_size
from resources.services.storing import full_disk_refused

# What a form's other fields, or a roster, may come to. Files within this of a limit are checked once they are here.
SMALL = 10 * 2**20
# A form that is no longer than this may hold no file at all.
SLIGHT = 2**16


class UploadMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if request.content_type != "multipart/form-data":
            return None
        request.upload_handlers = [_Guard(request, list(request.upload_handlers))]
        if not request.path.startswith("/api/"):  # The API reads the body later, when it knows whose it is.
            try:
                request.POST  # noqa: B018 (before the CSRF check reads it, where a refusal would be a fault)
            except DomainError as error:
                request.META["CONTENT_LENGTH"] = "0"  # So that showing the refusal does not read it again.
                return refusal(request, error)
        return None


class _Guard(FileUploadHandler):
    def __init__(self, request: HttpRequest, handlers: list[FileUploadHandler]) -> None:
        super().__init__(request)
        self.asking, self.handlers = request, handlers

    def handle_raw_input(
        self, input_data: Any, META: Any, content_length: int, boundary: Any, encoding: Any = None
    ) -> Any:
        if content_length > SMALL:
            _check_length(self.asking.user, content_length - SMALL)
        if content_length > SLIGHT:
            check_disk(content_length)
        try:
            with full_disk_refused():
                body: Any = _Whole(input_data, content_length)
                return MultiPartParser(META, body, self.handlers, encoding).parse()
        except DomainError, MultiPartParserError:
            for handler in self.handlers:
                handler.upload_interrupted()
            raise


def _check_length(actor: Actor, length: int) -> None:
    if not can(actor, Permission.TEACH) and not Resource.objects.editable_by(actor).exists():
        raise Forbidden(_("Only teachers and co-editors can send large files."))
    check_size(length)
    check_room(actor, length)


class _Whole:
    """Django takes a body that ends early for a form with fewer fields: one without its file, or its audience."""

    def __init__(self, stream: Any, length: int) -> None:
        self.stream, self.missing = stream, length

    def read(self, size: int | None = None, /) -> bytes:
        try:
            chunk = self.stream.read(size)
        except OSError:
            chunk = b""
        if self.missing > 0 and not chunk:
            raise Invalid(_("The upload was cut off, and nothing was saved. Send it again."))
        self.missing -= len(chunk)
        return chunk
