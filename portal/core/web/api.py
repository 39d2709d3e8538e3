"""What every API endpoint shares: paging, rate limits and the format of errors."""

from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _
from rest_framework import exceptions
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.throttling import BaseThrottle

from portal.core.errors import DomainError, Invalid
from portal.core.rates import limit_rate
from portal.core.web.errors import error_body, error_headers

if TYPE_CHECKING:
    from rest_framework.views import APIView

READS_A_MINUTE = 6000
WRITES_A_MINUTE = 1200


class Pages(PageNumberPagination):
    page_size = 20
    page_size_query_param = "page_size"
    max_page_size = 100


class Json(JSONParser):
    def parse(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().parse(*arguments, **options)
        except RecursionError:
            raise Invalid(_("This JSON is nested too deeply.")) from None


class Throttle(BaseThrottle):
    def allow_request(self, request: Request, view: APIView) -> bool:
        reads = request.method in ("GET", "HEAD", "OPTIONS")
        who = request.user.pk or self.get_ident(request)
        limit_rate(f"api:{reads}", who, most=READS_A_MINUTE if reads else WRITES_A_MINUTE)
        return True


def paged(request: Request, rows: Any, serializer: type[BaseSerializer]) -> Response:
    """One page of rows, as {"count", "next", "previous", "results"}."""
    pages = Pages()
    page: Any = pages.paginate_queryset(rows, request)
    return pages.get_paginated_response(serializer(page, many=True, context={"request": request}).data)


def checked(serializer: type[BaseSerializer], data: Any, **options: Any) -> dict[str, Any]:
    """The valid values of a request's body or query, or a 400 that names the fields at fault."""
    reader = serializer(data=data, **options)
    reader.is_valid(raise_exception=True)
    return dict(reader.validated_data)


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # It loads the classes above while it is imported.

    if isinstance(error, DomainError):
        return Response(error_body(error), status=error.status, headers=error_headers(error))
    response = exception_handler(error, context)
    if isinstance(error, exceptions.ValidationError) and response:
        response.data = {"code": "invalid", "detail": _("Some fields are not valid."), "fields": error.detail}
    elif response:
        detail = response.data["detail"]
        response.data = {"code": detail.code, "detail": detail, "fields": {}}
    return response
