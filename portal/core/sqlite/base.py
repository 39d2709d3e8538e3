"""Django's SQLite backend, which would otherwise rewrite a prepared query's placeholders at every use."""

from functools import lru_cache

from django.db.backends.sqlite3 import base
from django.db.backends.utils import CursorWrapper

MOST_PREPARED = 512


@lru_cache(MOST_PREPARED)
def _with_question_marks(sql: str) -> str:
    return sql % (("?",) * sql.replace("%%", "").count("%s"))


class _PreparingCursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: object = None) -> str:
        return _with_question_marks(query)


class DatabaseWrapper(base.DatabaseWrapper):
    def get_connection_params(self) -> dict[str, object]:
        return super().get_connection_params() | {"cached_statements": MOST_PREPARED}

    def preparing_cursor(self) -> CursorWrapper:
        """For `portal.core.prepared`."""
        self.ensure_connection()
        with self.wrap_database_errors:
            return self._prepare_cursor(self.connection.cursor(_PreparingCursor))  # type: ignore[attr-defined]
