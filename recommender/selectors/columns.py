"""Rows of the database as arrays, and their ids as the engine's numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Expression, FloatField, Func, QuerySet
from numpy.typing import ArrayLike

from portal.core.prepared import prepared
from recommender.engine.data import NONE, Floats, Ints

ROWS_AT_ONCE = 50_000


class Seconds(Func):
    """A time as seconds since 1970. Making a datetime of each of millions of rows would take far longer."""

    template = "EXTRACT(EPOCH FROM %(expressions)s)::float8"
    output_field = FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "ROUND((JULIANDAY(%(expressions)s) - 2440587.5) * 86400, 3)"
        return self.as_sql(compiler, connection, template=template, **extra)


def columns(rows: QuerySet, *fields: str | Expression) -> Floats:
    """Fields × rows, with NaN for NULL."""
    compiler = rows.values_list(*fields).query.get_compiler(connection=connection)
    chunks = compiler.execute_sql(chunked_fetch=True, chunk_size=ROWS_AT_ONCE) or ()
    return np.concatenate([np.zeros((0, len(fields))), *(np.array(chunk, float) for chunk in chunks)]).T


def prepared_columns(*fields: str | Expression) -> Callable[[Callable[..., QuerySet]], Callable[..., Floats]]:
    """`columns` of a query that is `prepared`. With None for its first argument, it may be of a whole table."""

    def decorate(build: Callable[..., QuerySet]) -> Callable[..., Floats]:
        few = prepared(wraps(build)(lambda *arguments: build(*arguments).values_list(*fields)))

        def read(*arguments: Any) -> Floats:
            if arguments[0] is None:
                return columns(build(*arguments), *fields)
            return np.array(list(few(*arguments)), float).reshape(-1, len(fields)).T

        return read

    return decorate


def numbers(sorted_ids: Ints, ids: ArrayLike) -> Ints:
    """The place of each id among `sorted_ids`, or NONE."""
    wanted = np.fmax(np.asarray(ids, float), NONE).astype(np.int64)
    if not len(sorted_ids):
        return np.full(len(wanted), NONE, np.int32)
    places = np.searchsorted(sorted_ids[:-1], wanted)
    return np.where(sorted_ids[places] == wanted, places, NONE).astype(np.int32)


@dataclass(frozen=True)
class Numbering:
    """`users[n]` is the id of the engine's user n, and likewise for resources and majors. Ids ascend.

    A subject's number is its id.
    """

    users: Ints
    resources: Ints
    majors: list[str]
