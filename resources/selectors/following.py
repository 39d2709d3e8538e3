"""What each process derives from all resources and patches by revision, so that it is exact at every request."""

import threading
from abc import ABC, abstractmethod

from portal.core import counters


class Follower[Value](ABC):
    _value: Value

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._revision: int | None = None

    def current(self) -> Value:
        """One query while nothing has changed."""
        revision = counters.read(counters.VISIBILITY)
        with self._lock:
            if revision != self._revision or self._is_due():
                # Another thread may have gone further meanwhile.
                revision = counters.read(counters.VISIBILITY)
                can_patch = self._revision is not None and self._revision <= revision
                self._value = self._caught_up(self._revision if can_patch else None)
                self._revision = revision
            return self._value

    def _is_due(self) -> bool:
        """Whether time alone has outdated the value."""
        return False

    @abstractmethod
    def _caught_up(self, since: int | None) -> Value:
        """With the changes after a revision, or afresh. A new object: other threads may be reading the last."""
