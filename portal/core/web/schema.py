from functools import lru_cache
from typing import Any

from django.utils.translation import get_language
from drf_spectacular.generators import SchemaGenerator


class KeptSchema(SchemaGenerator):
    """Building the OpenAPI schema takes a second or two, and anyone may ask for it."""

    def get_schema(self, request: Any = None, public: bool = False) -> dict[str, Any]:
        return _schema(get_language())


@lru_cache(maxsize=2)
def _schema(language: str) -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)
