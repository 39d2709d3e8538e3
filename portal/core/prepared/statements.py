"""A queryset's SQL, and its way from rows to objects. Only this module knows Django's SQL compiler."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from types import SimpleNamespace
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import QuerySet

from portal.core.prepared.stand_ins import as_parameter, moment, stand_in

# One parameter holds a whole list, so that the statement is the same for any length.
LIST_OF_IDS = {"sqlite": "IN (SELECT value FROM json_each(%s))", "postgresql": "= ANY(%s::bigint[])"}


@dataclass(frozen=True)
class Slot:
    place: int  # among the arguments; the time comes after them


class Statement:
    def __init__(self, build: Callable[..., QuerySet], shapes: Sequence[Hashable], first_number: int) -> None:
        connection, shapes = connections[DEFAULT_DB_ALIAS], [*shapes, datetime]
        values = [stand_in(shape, number) for number, shape in enumerate(shapes, first_number)]
        token = moment.set(values[-1])
        try:
            self._queryset: Any = build(*values[:-1])
        finally:
            moment.reset(token)
        self._compiler = self._queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            sql, parameters = self._compiler.as_sql()
        except EmptyResultSet:
            sql, parameters = "", ()
        slots = {
            value[0] if shape is list else as_parameter(value, connection): Slot(place)
            for place, (shape, value) in enumerate(zip(shapes, values, strict=True))
            if value is not shape
        }
        self.parameters = [
            slots.get(each, each) if isinstance(each, Hashable) else each for each in parameters
        ]
        is_list = (isinstance(each, Slot) and shapes[each.place] is list for each in self.parameters)
        self.sql = re.sub(
            r"%%|IN \(%s\)|%s",
            lambda mark: LIST_OF_IDS[connection.vendor] if mark[0] != "%%" and next(is_list) else mark[0],
            sql,
        )
        converters = self._compiler.get_converters([column[0] for column in self._compiler.select])
        self._compiler.get_converters = lambda columns: converters
        self._compiler.has_composite_fields = lambda columns: False

    def objects(self, rows: list[tuple]) -> Iterator[Any]:
        """Whatever the queryset would have made of these rows: instances, tuples or single values."""
        compiler, query = copy(self._compiler), copy(self._queryset.query)
        compiler.execute_sql = lambda *_, **__: [rows]
        query.get_compiler = lambda *_, **__: compiler
        queryset = SimpleNamespace(**vars(self._queryset), query=query, db=DEFAULT_DB_ALIAS)
        return iter(self._queryset._iterable_class(queryset))
