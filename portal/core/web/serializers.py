from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any

from rest_framework import serializers


class Listed(serializers.ModelSerializer):
    """For rows that come by the dozen. Its fields are built once, so they cannot use the request or other context.

    Built for each request and read the general way, twenty resources took half of the request's time.
    """

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return {
            name: None if (value := read(instance)) is None else show(value)
            for name, read, show in _plan(type(self))
        }


@cache
def _plan(serializer: type[Listed]) -> list[tuple[str, Callable, Callable]]:
    columns = {field.name for field in serializer.Meta.model._meta.concrete_fields}  # type: ignore[attr-defined]
    plan: list[tuple[str, Callable, Callable]] = []
    for name, field in serializer().fields.items():
        if isinstance(field, serializers.PrimaryKeyRelatedField):
            plan.append((name, attrgetter(f"{field.source}_id"), int))
        else:
            read = attrgetter(str(field.source)) if field.source in columns else field.get_attribute
            plan.append((name, read, field.to_representation))
    return plan
