"""Writing more rows than the ORM can build in good time."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import astuple, dataclass
from typing import Any

from django.db import connection, transaction
from django.db.models import Field, Model

from portal.core.outages import pragmas

SQLITE_CACHE_KILOBYTES = 128 * 1024
FEWEST_IN_A_TURN = 100  # rows
MOST_TURNS = 250
TURN_SECONDS = 0.5
# SQLite keeps no queue for its lock: a writer that waits tries again every tenth of a second.
SQLITE_PAUSE = 0.12


@dataclass(frozen=True)
class Tally:
    """What a bulk write did with the rows that it was given."""

    added: int = 0
    changed: int = 0
    # They differ from what the portal has, and the portal's own was kept.
    overruled: int = 0

    @classmethod
    def of(cls, parts: Iterable[Tally]) -> Tally:
        return cls(*map(sum, zip(*map(astuple, parts), strict=True)))


def insert_rows(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Values go to the database as they are: no defaults, conversions or signals."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(
                f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", list(rows)
            )


def update_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row is values for the columns, as for `insert_rows`, and then an id."""
    quote = connection.ops.quote_name
    assignments = ", ".join(f"{quote(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {quote(model._meta.db_table)} SET {assignments} WHERE id = %s", rows)


def insert_like(template: Model, rows: Iterable[Mapping[str, Any]]) -> None:
    """Each row is the template with some fields changed. What they share is converted only once."""
    fields = [field for field in template._meta.concrete_fields if not field.primary_key]

    def stored(field: Field, value: Any) -> Any:
        return field.get_db_prep_save(value, connection)

    usual = [(field, stored(field, getattr(template, field.attname))) for field in fields]
    insert_rows(
        type(template),
        [str(field.column) for field in fields],
        [
            [stored(field, row[field.attname]) if field.attname in row else value for field, value in usual]
            for row in rows
        ],
    )


def refresh_statistics() -> None:
    """PostgreSQL would plan the rest of the transaction as if the new rows were not there."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")


@contextmanager
def roomy_cache() -> Iterator[None]:
    """SQLite's usual cache of 2 MB would write and read the same index pages over and over."""
    with pragmas(cache_size=-SQLITE_CACHE_KILOBYTES) if connection.vendor == "sqlite" else nullcontext():
        yield


@contextmanager
def bulk_transaction() -> Iterator[None]:
    with roomy_cache(), transaction.atomic():
        yield


def in_turns[Row, Result](rows: Sequence[Row], write: Callable[[Sequence[Row]], Result]) -> list[Result]:
    """Write them in short transactions, between which others get their turn. Inside a transaction, all at once."""
    if connection.in_atomic_block:
        return [write(rows)]
    results: list[Result] = []
    # What a write costs however few its rows must not shrink the turns to nothing.
    size = least = max(FEWEST_IN_A_TURN, len(rows) // MOST_TURNS)
    done = 0
    while done < len(rows) or not results:
        with transaction.atomic():
            started = time.monotonic()
            results.append(write(rows[done : done + size]))
        seconds = time.monotonic() - started
        done, size = done + size, max(least, int(size * min(TURN_SECONDS / seconds, 4)))
        if connection.vendor == "sqlite":
            time.sleep(min(seconds, SQLITE_PAUSE))
    return results
