"""Django's PostgreSQL backend, with a pool that fails at once while the server is away and is back when it is.

Left alone, psycopg's pool has each request wait out its timeout, pauses for longer after each dead connection
that it finds, and doubles the time between its tries to reconnect, up to minutes.
"""

from contextlib import suppress
from typing import Any

from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper
from psycopg import Cursor, OperationalError, connect

# libpq would wait for a silent host for as long as the system does, which is minutes or for ever.
PATIENCE = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
}
MOST_PREPARED = 200


class DatabaseWrapper(base.DatabaseWrapper):
    """It checks each connection that it takes from the pool, so CONN_HEALTH_CHECKS stays off."""

    _connection_pools: dict[str, Any]

    def get_connection_params(self) -> dict[str, Any]:
        return PATIENCE | super().get_connection_params() | {"prepare_threshold": 1}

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
            pool.check_connection(taken)
        except OperationalError:
            # Where one connection is dead the others are too. The next request that gets through opens a new pool.
            if self._connection_pools.get(self.alias) is pool:
                self._connection_pools.pop(self.alias, None)
            pool.close()
            raise
        return taken
