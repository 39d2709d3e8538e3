"""The threads of a web process take turns.

Python runs one thread at a time, and hands over at every row that a query fetches. Eight requests at once therefore
took three times as long as one after another, and held SQLite's write lock all the while. The threads are there for
what waits: an upload, a page being drawn, a server that is away.
"""

import threading
import time
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

TURN_SECONDS = 0.06


class InTurns:
    """A request starts when the one before it has its response, or has used up its turn and goes on beside it."""

    def __init__(self, application: WSGIApplication) -> None:
        self._application = application
        self._queue = threading.Lock()
        self._answered, self._turn_ends = threading.Event(), 0.0

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with self._queue:
            self._answered.wait(self._turn_ends - time.monotonic())
            answered = self._answered = threading.Event()
            self._turn_ends = time.monotonic() + TURN_SECONDS
        try:
            return self._application(environ, start_response)
        finally:
            answered.set()
