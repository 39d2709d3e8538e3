"""Django's PostgreSQL backend, with a pool that fails at once while the server is away and is back when it is.

Left alone, psycopg's pool has each request wait out its timeout, pauses for longer after each dead connection
that it finds, and doubles the time between its tries to reconnect, up to minutes.
"""

from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper
from django.dispatch import receiver
from psycopg import Connection, Cursor, OperationalError, connect
from psycopg.pq import TransactionStatus

from portal.core.signals import web_starting

# libpq would wait for a silent host for as long as the system does, which is minutes or for ever.
PATIENCE = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
}
# Left to itself, the server would keep the locks of a host that has lost power for two hours.
SERVERS_PATIENCE = "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_user_timeout=25000"
# The server overrates the visibility rule, and would take 60 ms to compile a query that runs in two.
PLANNING = "-c jit=off"
POOL = {"min_size": 1, "max_size": 10, "timeout": 10}
MOST_PREPARED = 200
# Seconds. Keepalives notice only a host that is gone: the system of a server that hangs still answers for it.
CHECK_WITHIN = 5.0
ANSWER_REQUESTS_WITHIN = 60.0


class Impatient(Connection):
    """libpq has no limit on waiting for an answer. Workers and commands need none, as their statements may be long."""

    patience: float | None = None

    def wait(self, *arguments: Any, timeout: float | None = None, **options: Any) -> Any:
        try:
            return super().wait(*arguments, timeout=self.patience if timeout is None else timeout, **options)  # type: ignore[misc]
        except OperationalError as error:
            if not error.sqlstate and self.pgconn.transaction_status == TransactionStatus.ACTIVE:
                self.pgconn.finish()  # The answer may yet come, so it is of no use for another statement.
            raise


@receiver(web_starting)
def _limit_waiting(**kwargs: Any) -> None:
    Impatient.patience = ANSWER_REQUESTS_WITHIN


class DatabaseWrapper(base.DatabaseWrapper):
    """It checks each connection that it takes from the pool, so CONN_HEALTH_CHECKS stays off."""

    _connection_pools: dict[str, Any]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.settings_dict["OPTIONS"]["pool"] = POOL | {"connection_class": Impatient}

    def get_connection_params(self) -> dict[str, Any]:
        given = super().get_connection_params()
        ours = {"application_name": settings.PROCESS_NAME, "prepare_threshold": 1}
        return (
            PATIENCE | given | ours | {"options": f"{SERVERS_PATIENCE} {PLANNING} {given.get('options', '')}"}
        )

    def preparing_cursor(self) -> CursorWrapper:
        """For `portal.core.prepared`: the server keeps the plan, which takes it longer to make than to follow.

        Django's own cursors write their values into the SQL, and are never prepared.
        """
        self.ensure_connection()
        self.connection.prepared_max = MOST_PREPARED
        usual, self.connection.cursor_factory = self.connection.cursor_factory, Cursor
        try:
            return self.cursor()
        finally:
            self.connection.cursor_factory = usual

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if not self.pool:
            return super().get_new_connection(conn_params)
        if not self.pool.closed:
            with suppress(OperationalError):
                return self._from_the_pool(conn_params)
        connect(**conn_params).close()  # Unlike the pool, this fails at once and says why.
        return self._from_the_pool(conn_params)

    def _from_the_pool(self, conn_params: dict[str, Any]) -> Any:
        pool = self.pool
        assert pool
        try:
            taken = super().get_new_connection(conn_params)
            taken.patience = CHECK_WITHIN
            pool.check_connection(taken)
            del taken.patience
        except OperationalError:
            # Where one connection is dead the others are too. The next request that gets through opens a new pool.
            if self._connection_pools.get(self.alias) is pool:
                self._connection_pools.pop(self.alias, None)
            pool.close(timeout=0)
            raise
        return taken
