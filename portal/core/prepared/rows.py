from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache, wraps
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import QuerySet
from django.utils import timezone

from portal.core.prepared.stand_ins import as_parameter, shape_of
from portal.core.prepared.statements import Slot, Statement


class Rows[Row]:
    """As much of a QuerySet as pages and paginators need. Each use asks the database."""

    def __init__(self, statement: Statement, arguments: Sequence[Any]) -> None:
        self._statement = statement
        self._connection: Any = connections[DEFAULT_DB_ALIAS]
        values = [*arguments, timezone.now()]
        self._parameters: list[Any] = [
            as_parameter(values[each.place], self._connection) if isinstance(each, Slot) else each
            for each in statement.parameters
        ]

    def __iter__(self) -> Iterator[Row]:
        return self._objects("{}")

    def __getitem__(self, part: slice) -> list[Row]:
        start = int(part.start or 0)
        return list(self._objects(f"{{}} LIMIT {int(part.stop) - start} OFFSET {start}"))

    def __bool__(self) -> bool:
        return bool(self._ask("SELECT 1 WHERE EXISTS ({})"))

    def first(self) -> Row | None:
        return next(self._objects("{} LIMIT 1"), None)

    def count(self) -> int:
        return sum(count for (count,) in self._ask("SELECT COUNT(*) FROM ({}) AS counted"))

    def _objects(self, around: str) -> Iterator[Row]:
        return self._statement.objects(self._ask(around))

    def _ask(self, around: str) -> list[tuple]:
        if not self._statement.sql:
            return []
        with self._connection.preparing_cursor() as cursor:
            cursor.execute(around.format(self._statement.sql), self._parameters)
            return cursor.fetchall()


def prepared[**Arguments, Row](
    build: Callable[Arguments, QuerySet[Any, Row]],
) -> Callable[Arguments, Rows[Row]]:
    @lru_cache(maxsize=64)
    def statement(shapes: tuple[Hashable, ...]) -> Statement:
        one, other = Statement(build, shapes, 0), Statement(build, shapes, len(shapes) + 1)
        if (one.sql, one.parameters) != (other.sql, other.parameters):
            raise TypeError(f"{build.__qualname__} changes an argument, or reads something else that varies.")
        return one

    @wraps(build)
    def rows(*arguments: Any) -> Rows[Row]:
        return Rows(statement(tuple(map(shape_of, arguments))), arguments)

    return rows  # type: ignore[return-value]
