from functools import lru_cache
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SCHEMA_KWARGS, SpectacularAPIView
from rest_framework.request import Request


class KeptSchema(SpectacularAPIView):
    """The OpenAPI schema of this API, as YAML or, with `?format=json`, as JSON."""

    @extend_schema(**SCHEMA_KWARGS)
    def get(self, request: Request, *args: Any, **kwargs: Any) -> HttpResponse:
        renderer, asked = request.accepted_renderer, request.query_params.get("lang", "")
        language = asked if asked in dict(settings.LANGUAGES) else translation.get_language()
        name = {"Content-Disposition": f'inline; filename="schema.{renderer.format}"'}
        return HttpResponse(_written(renderer.media_type, language), renderer.media_type, headers=name)


@lru_cache
def _written(media_type: str, language: str) -> str | bytes:
    """Building and writing it takes a second or two, and anyone may ask for it."""
    renderer = next(each for each in KeptSchema.renderer_classes if each.media_type == media_type)
    with translation.override(language):
        return renderer().render(SchemaGenerator().get_schema(public=True), media_type, {})
