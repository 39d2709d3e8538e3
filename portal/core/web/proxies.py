from django.conf import settings
from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin


class ProxyMiddleware(MiddlewareMixin):
    """Behind a trusted proxy, limits must count the visitor's address rather than the proxy's."""

    def process_request(self, request: HttpRequest) -> None:
        # Only the last entry is the proxy's own word; the visitor can write the others.
        visitor = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
        if visitor and request.META.get("REMOTE_ADDR") in settings.TRUSTED_PROXIES:
            request.META["REMOTE_ADDR"] = visitor
