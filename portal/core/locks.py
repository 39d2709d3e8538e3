"""Locks that hold across all of a portal's hosts, and are freed when their process dies.

A portal on SQLite has one home, so a lock there will do. On PostgreSQL they are advisory locks.
"""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.conf import settings
from django.db import connection

from portal.core.errors import Conflict
from portal.core.home import home_lock

ASK_AGAIN_AFTER = 0.25  # seconds


@contextmanager
def portal_lock(name: str) -> Iterator[Callable[[], object]]:
    """Waits for it. Yields a function that raises django.db.Error if the lock has since been lost."""
    if connection.vendor == "sqlite":
        with home_lock(name, wait=True):
            yield lambda: None
        return
    # Not one from the pool, which would hand it to another thread with the lock still on it.
    import psycopg  # Here, so that a portal on SQLite does not load it.

    with connection.wrap_database_errors:
        address = connection.get_connection_params()
        address["application_name"] = f"studyshelf lock {name}"
        own: Any = psycopg.connect(**address, autocommit=True)

    def ask(sql: str) -> object:
        with connection.wrap_database_errors:
            return own.execute(sql).fetchone()[0]

    with closing(own):
        # A statement that waits would hold a snapshot, and so keep vacuum from its work.
        while not ask(f"SELECT pg_try_advisory_lock({zlib.crc32(name.encode())})"):
            time.sleep(ASK_AGAIN_AFTER)
        yield lambda: ask("SELECT 1")


@contextmanager
def portal_stopped() -> Iterator[None]:
    """Refuses if the portal is running, here or on another host."""
    with home_lock("serve"):
        if others := running_elsewhere():
            raise Conflict(f"The portal is running: {others}. Stop it on every host first.")
        yield


def running_elsewhere() -> str:
    """The other commands that use this PostgreSQL database, less those that only wait for a lock."""
    if connection.vendor == "sqlite":
        return ""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT DISTINCT application_name FROM pg_stat_activity WHERE datname = current_database() "
            "AND application_name LIKE 'studyshelf #%%' AND application_name <> left(%s, 63) ORDER BY 1",
            [settings.PROCESS_NAME],
        )
        return ", ".join(name for (name,) in cursor.fetchall())
