"""Counts that many requests add to at once."""

from collections.abc import Mapping
from typing import Any

from django.db import connection
from django.db.models import Model


def add_to(model: type[Model], key: Mapping[str, Any], **amounts: int) -> None:
    """Add to the counts of the row with this unique key, which is made if it is missing. One statement."""
    quote, given = connection.ops.quote_name, {**key, **amounts}
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    table, columns = quote(model._meta.db_table), ", ".join(quote(field.attname) for field in fields)
    sums = ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in map(quote, amounts))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
            f" ON CONFLICT ({', '.join(map(quote, key))}) DO UPDATE SET {sums}",
            [field.get_db_prep_save(given.get(field.attname, 0), connection) for field in fields],
        )
