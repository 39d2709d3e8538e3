"""The embedded broker: a kombu transport on a SQLite file, which is made anew if it is damaged or gone.

It holds only nudges, so nothing in it is worth saving. Kombu's own would load SQLAlchemy into every process.
"""

import logging
import sqlite3
from contextlib import closing
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import virtual
from kombu.utils.json import dumps, loads

logger = logging.getLogger(__name__)

DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Channel(virtual.Channel):
    def __init__(self, connection: Any, **options: Any) -> None:
        """Kombu opens a channel as it connects, so a file that cannot be used is tried again ever more slowly."""
        super().__init__(connection, **options)
        _remove_if_damaged()
        self._size("")

    def _put(self, queue: str, message: dict[str, Any], **options: Any) -> None:
        _run("INSERT INTO messages VALUES (?, ?)", queue, dumps(message))

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        # Looking first takes no write lock, and mostly finds nothing.
        oldest = "SELECT min(rowid) FROM messages WHERE queue = ?"
        if self._size(queue) and (
            rows := _run(f"DELETE FROM messages WHERE rowid = ({oldest}) RETURNING body", queue)
        ):
            return loads(rows[0][0])
        raise Empty

    def _size(self, queue: str) -> int:
        return _run("SELECT count(*) FROM messages WHERE queue = ?", queue)[0][0]


class Transport(virtual.Transport):
    Channel = Channel
    driver_type, driver_name = "sql", "sqlite3"
    polling_interval = 0.25
    # On any other error than these, a worker ends instead of connecting again.
    connection_errors = (sqlite3.Error, OSError)  # type: ignore[assignment]


def _run(statement: str, *values: str) -> list[Any]:
    """A connection that was kept would hold on to a file that another process has replaced."""
    with closing(sqlite3.connect(settings.BROKER_FILE)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute("CREATE TABLE IF NOT EXISTS messages (queue TEXT, body TEXT)")
        return database.execute(statement, values).fetchall()


def _remove_if_damaged() -> None:
    try:
        verdict = _run("PRAGMA integrity_check(1)")[0][0]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in DAMAGE:
            raise
        verdict = str(error)
    if verdict != "ok":
        logger.warning("Making the broker's damaged file anew: %s", verdict)
        settings.BROKER_FILE.unlink(missing_ok=True)
