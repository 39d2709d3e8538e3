"""Rows that pages note as they go, and counts that many requests add to at once.

The ORM would take longer to build these statements than the database takes to run them. Values are numbers, text
or dates, and a field that is left out has its default.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model


def note(model: type[Model], rows: Sequence[Mapping[str, Any]]) -> None:
    _insert(model, rows, "")


def add_to(model: type[Model], key: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> None:
    """A row's other values are added to those of the one with the same unique key, which is made if missing."""
    quote = connection.ops.quote_name
    table, counts = quote(model._meta.db_table), [quote(name) for name in rows[0] if name not in key]
    sums = ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in counts)
    _insert(model, rows, f" ON CONFLICT ({', '.join(map(quote, key))}) DO UPDATE SET {sums}")


def _insert(model: type[Model], rows: Sequence[Mapping[str, Any]], ending: str) -> None:
    quote, fields = connection.ops.quote_name, model._meta.concrete_fields
    usual = {field.attname: field.get_default() for field in fields if field is not model._meta.auto_field}
    places = ", ".join([f"({', '.join(['%s'] * len(usual))})"] * len(rows))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, usual))}) VALUES {places}{ending}",
            [value for row in rows for value in {**usual, **row}.values()],
        )
