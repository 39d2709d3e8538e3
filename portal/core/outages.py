"""Faults that pass, such as a full disk or an absent database, and writes that can be left out meanwhile."""

import errno
import logging
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.db import Error, IntegrityError, OperationalError, connection, transaction
from django.utils.translation import gettext as _

from portal.core.errors import DiskFull, Unavailable

logger = logging.getLogger(__name__)

SQLITE_AWAY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)
POSTGRES_FULL = "53100"
# Connection, deadlock, resources, lock timeout, shutdown, and a server that has become a standby.
POSTGRES_AWAY = ("08", "40", "53", "55P03", "57P", "25006")


def outage_behind(error: BaseException | None) -> Unavailable | None:
    """What to tell a person, if this error or one that led to it is of a kind that passes."""
    while error is not None:
        if isinstance(error, Unavailable):
            return error
        if _is_full_disk(error):
            return DiskFull(_("The portal’s disk is full, so this was not saved. Tell an admin."))
        if _is_absence(error):
            return Unavailable(_("The portal cannot reach its data just now. Try again in a moment."))
        error = error.__cause__ or error.__context__
    return None


@contextmanager
def in_passing(patience: float = 1.0) -> Iterator[None]:
    """A transaction for what a page notes on the side. It is dropped rather than let the page fail.

    It waits `patience` seconds for other writers and, on SQLite, not at all for the disk.
    """
    try:
        with _impatient_transaction(round(1000 * patience)):
            yield
    except Error as error:
        # A row that exists already was noted by another request at the same moment.
        if not isinstance(error, IntegrityError) and not outage_behind(error):
            raise
        logger.info("A passing write was left out: %s", error)


@contextmanager
def _impatient_transaction(milliseconds: int) -> Iterator[None]:
    with ExitStack() as stack:
        if connection.in_atomic_block:
            stack.enter_context(transaction.atomic())
        elif connection.vendor == "postgresql":
            stack.enter_context(transaction.atomic())
            with connection.wrap_database_errors:
                connection.connection.execute(f"SET LOCAL lock_timeout = {milliseconds}")
        else:
            stack.enter_context(pragmas(busy_timeout=milliseconds, synchronous="NORMAL"))
            try:
                stack.enter_context(transaction.atomic())
            except OperationalError:
                # A block cannot be skipped, so it ends at its first write.
                stack.enter_context(pragmas(query_only=1))
        yield


@contextmanager
def pragmas(**values: object) -> Iterator[None]:
    """Other settings for this thread's connection to SQLite, until the block ends."""
    connection.ensure_connection()
    run = connection.connection.execute
    usual = {name: run(f"PRAGMA {name}").fetchone()[0] for name in values}
    try:
        for name, value in values.items():
            run(f"PRAGMA {name} = {value}")
        yield
    finally:
        for name, value in usual.items():
            run(f"PRAGMA {name} = {value}")


def _is_full_disk(error: BaseException) -> bool:
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error, "sqlstate", None) == POSTGRES_FULL
    )


def _is_absence(error: BaseException) -> bool:
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", 0) & 0xFF in SQLITE_AWAY
    if (psycopg := sys.modules.get("psycopg")) and isinstance(error, psycopg.Error):
        # Only the server gives a state, so an error of the connection has none.
        state = error.sqlstate
        return state.startswith(POSTGRES_AWAY) if state else isinstance(error, psycopg.OperationalError)
    return False
