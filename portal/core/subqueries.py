"""Subqueries that every page needs several times, and that take longer to build than to run."""

from collections.abc import Callable
from functools import cache

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

_STAND_IN = 2**62


def compiled_once(build: Callable[[int], QuerySet]) -> Callable[[int], RawSQL]:
    """`build` takes an id and nothing else varies, so its SQL is kept and only the id is put in."""

    @cache
    def compiled() -> tuple[str, tuple]:
        return build(_STAND_IN).query.sql_with_params()

    def for_id(pk: int) -> RawSQL:
        sql, values = compiled()
        return RawSQL(sql, [pk if value == _STAND_IN else value for value in values])

    return for_id
