"""Django's sessions in the database, read with a prepared query, since every page reads one."""

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session

from accounts.selectors.signed_in import live_session


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        session = live_session(self.session_key).first()
        if session is None:
            self._session_key = None
        return session
