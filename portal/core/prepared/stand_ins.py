"""The values that a queryset is built with, so that their places in its SQL can be found again."""

import json
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from django.db import DEFAULT_DB_ALIAS
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model
from django.utils import timezone

UNUSED_ID = 2_100_000_000
BY_TYPE: dict[Hashable, Callable[[int], Any]] = {
    int: lambda number: UNUSED_ID + number,
    list: lambda number: [UNUSED_ID + number],
    str: lambda number: f"stand-in {number}",
    bytes: lambda number: b"stand-in %d" % number,
    date: lambda number: date(9000, 1, 1) + timedelta(number),
    datetime: lambda number: datetime(9000, 1, 1, tzinfo=UTC) + timedelta(number),
}

moment: ContextVar[datetime | None] = ContextVar("moment", default=None)


def now() -> datetime:
    """The time, for a filter that may become part of a prepared query."""
    return moment.get() or timezone.now()


@dataclass(frozen=True)
class _Instance:
    """A stand-in has only an id and the `query_facts` that its model declares. Reading any other field fails."""

    model: type[Model]
    facts: Hashable


def shape_of(value: Any) -> Any:
    """Values of one shape share their SQL."""
    if isinstance(value, Model):
        return _Instance(value.__class__, getattr(value, "query_facts", None))
    return type(value) if type(value) in BY_TYPE else value


def stand_in(shape: Hashable, number: int) -> Any:
    """For what has none, the value itself."""
    if not isinstance(shape, _Instance):
        return BY_TYPE[shape](number) if shape in BY_TYPE else shape
    instance: Any = shape.model.from_db(
        DEFAULT_DB_ALIAS, [shape.model._meta.pk.attname], [UNUSED_ID + number]
    )
    if shape.facts:
        instance.query_facts = shape.facts
    return instance


def as_parameter(value: Any, connection: BaseDatabaseWrapper) -> Any:
    if isinstance(value, Model):
        return value.pk
    if isinstance(value, list):
        ids = json.dumps(list(map(int, value)))
        return ids if connection.vendor == "sqlite" else "{" + ids[1:-1] + "}"
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return connection.ops.adapt_datefield_value(value) if isinstance(value, date) else value
