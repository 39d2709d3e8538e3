"""Rows of the database as arrays, and their ids as the engine's numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Expression, FloatField, Func, QuerySet
from numpy.typing import ArrayLike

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


def numbers(sorted_ids: Ints, ids: ArrayLike) -> Ints:
    """The place of each id among `sorted_ids`, or NONE."""
    wanted = np.nan_to_num(np.asarray(ids, float), nan=NONE).astype(np.int64)
    if not len(sorted_ids):
        return np.full(len(wanted), NONE, np.int32)
    places = np.searchsorted(sorted_ids, wanted).clip(max=len(sorted_ids) - 1)
    return np.where(sorted_ids[places] == wanted, places, NONE).astype(np.int32)


@dataclass(frozen=True)
class Numbering:
    """`users[n]` is the id of the engine's user n, and likewise for resources and majors. Ids ascend.

    A subject's number is its id.
    """

    users: Ints
    resources: Ints
    majors: list[str]
