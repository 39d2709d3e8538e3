"""The cache on Redis, with one in the process to stand in for it, so that no caller has to expect an outage."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import RedisError

logger = logging.getLogger(__name__)

LOOK_AGAIN_AFTER = 1.0  # seconds

# Django makes a cache object for each thread, and they all go by what one of them has found out.
_away: set[str] = set()
_noting = threading.Lock()


def _tolerant(name: str) -> Callable[..., Any]:
    def method(self: Cache, *arguments: Any, **options: Any) -> Any:
        if self.address not in _away:
            try:
                return getattr(RedisCache, name)(self, *arguments, **options)
            except RedisError as error:
                self.note_outage(error)
        return getattr(self.stand_in, name)(*arguments, **options)

    return method


class Cache(RedisCache):
    """Redis misses what is set or deleted while it is away, so a key must name all that its value depends on."""

    def __init__(self, server: str, params: dict[str, Any]) -> None:
        super().__init__(server, params)
        self.address = server
        self.stand_in = LocMemCache(server, params | {"OPTIONS": {"MAX_ENTRIES": 10_000}})

    add, get, set, touch = map(_tolerant, ("add", "get", "set", "touch"))
    incr, has_key, delete, clear = map(_tolerant, ("incr", "has_key", "delete", "clear"))
    get_many, set_many, delete_many = map(_tolerant, ("get_many", "set_many", "delete_many"))

    def note_outage(self, error: RedisError) -> None:
        with _noting:
            if self.address in _away:
                return
            _away.add(self.address)
        logger.warning("Redis cannot be used; this process keeps a cache of its own meanwhile: %s", error)
        threading.Thread(target=self._await_return, daemon=True).start()

    def _await_return(self) -> None:
        """Outside any request, since a Redis that hangs costs a timeout each time that it is asked."""
        while self.address in _away:
            time.sleep(LOOK_AGAIN_AFTER)
            with suppress(RedisError):
                # A write, because a Redis that is out of memory or cannot save still answers a ping.
                RedisCache.set(self, "answers", 1, timeout=60)
                _away.discard(self.address)
