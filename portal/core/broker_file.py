"""The embedded broker: kombu's transport on a SQLite file, which is made anew if it is damaged or gone.

It holds only nudges, so nothing in it is worth saving.
"""

import logging
import sqlite3
from contextlib import closing, suppress
from typing import Any

from django.conf import settings
from kombu.transport import sqlalchemy
from kombu.transport.sqlalchemy.models import metadata
from sqlalchemy import Engine, NullPool, create_engine
from sqlalchemy.exc import SQLAlchemyError

logger = logging.getLogger(__name__)

DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _connect() -> sqlite3.Connection:
    database = sqlite3.connect(settings.BROKER_FILE, check_same_thread=False)
    database.execute("PRAGMA synchronous = OFF")
    return database


class Channel(sqlalchemy.Channel):
    def __init__(self, connection: Any, **options: Any) -> None:
        """Kombu opens a channel as it connects, so a file that cannot be used is tried again ever more slowly."""
        super().__init__(connection, **options)
        _remove_if_damaged()
        metadata.create_all(self._open()[0])

    def _engine_from_config(self) -> Engine:
        # A connection that was kept would hold on to a file that another process has replaced.
        return create_engine("sqlite://", creator=_connect, poolclass=NullPool)


class Transport(sqlalchemy.Transport):
    Channel = Channel
    # On any other error than these, a worker ends instead of connecting again.
    connection_errors = (SQLAlchemyError, sqlite3.Error, OSError)  # type: ignore[assignment]


def prune() -> None:
    """Kombu never deletes what it has delivered."""
    with suppress(sqlite3.Error), closing(_connect()) as database, database:
        database.execute("DELETE FROM kombu_message WHERE NOT visible")


def _remove_if_damaged() -> None:
    try:
        with closing(_connect()) as database:
            (verdict,) = database.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in DAMAGE:
            raise
        verdict = str(error)
    if verdict != "ok":
        logger.warning("Making the broker's damaged file anew: %s", verdict)
        settings.BROKER_FILE.unlink(missing_ok=True)
