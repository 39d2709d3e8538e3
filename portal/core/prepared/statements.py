"""A queryset's SQL, and its way from rows to objects. Only this package knows Django's SQL compiler."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import itemgetter
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import QuerySet
from django.db.models.query import FlatValuesListIterable, ModelIterable, ValuesListIterable

from portal.core.prepared.instances import instance_maker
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
            queryset: Any = build(*values[:-1])
        finally:
            moment.reset(token)
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            sql, parameters = compiler.as_sql()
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
        columns = [column[0] for column in compiler.select]
        self._converters = [
            (place, convert, column)
            for place, (functions, column) in compiler.get_converters(columns).items()
            for convert in functions
        ]
        self._connection, self._make = connection, _maker(queryset, compiler, columns)

    def objects(self, rows: list[tuple]) -> Iterator[Any]:
        """Whatever the queryset would have made of these rows: instances, tuples or single values."""
        return map(self._make, map(self._converted, rows) if self._converters else rows)

    def _converted(self, row: tuple) -> list[Any]:
        values, connection = list(row), self._connection
        for place, convert, column in self._converters:
            values[place] = convert(values[place], column, connection)
        return values


def _maker(queryset: Any, compiler: Any, columns: Sequence[Any]) -> Callable[[Sequence[Any]], Any]:
    if queryset._iterable_class is FlatValuesListIterable:
        return itemgetter(0)
    if queryset._iterable_class is ValuesListIterable:
        return tuple
    if queryset._iterable_class is ModelIterable and not compiler.annotation_col_map:
        return instance_maker(compiler.klass_info, columns)
    raise TypeError("Dictionaries, named tuples and instances with annotations cannot be prepared.")
