"""Celery, which wakes workers. It is imported on first use, so that commands without jobs start quickly."""

import logging
import os
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from time import monotonic
from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from celery import Celery
    from kombu import Connection

logger = logging.getLogger(__name__)

DRAIN_TASK = "studyshelf.drain"
MOST_NUDGES = 8  # for one queue at one time; a worker that wakes takes every job that is due
QUIET_AFTER_FAULT = 5.0  # seconds
# Without these, a Redis that has stopped answering is waited for without end. A worker's own wait lasts a second.
REDIS_PATIENCE = {"socket_connect_timeout": 1, "socket_timeout": 3}


@cache
def celery_app() -> Celery:
    from celery import Celery

    for_redis = REDIS_PATIENCE | {"global_keyprefix": f"{settings.REDIS_PREFIX}:"}
    # The Django fix-up would put the current folder on sys.path, where it can shadow our packages.
    app = Celery("studyshelf", broker=settings.BROKER_URL or "localhost", fixups=[])
    app.conf.update(
        broker_transport=None if settings.BROKER_URL else "portal.core.broker_file:Transport",
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_cancel_long_running_tasks_on_connection_loss=True,  # Ours are acknowledged early; unset, it warns.
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,  # as when Redis is out of memory, or has become a replica
        broker_connection_timeout=1,
        broker_transport_options={"max_retries": 0} | (for_redis if settings.REDIS_URL else {}),
    )
    return app


class _Nudges:
    """Sent by a thread of their own, so that no request waits for the broker. A command sends them before it ends."""

    def __init__(self) -> None:
        self.sender = ThreadPoolExecutor(1)
        self.room: dict[str, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(MOST_NUDGES))
        self.link: Connection | None = None
        self.quiet_until = 0.0

    def add(self, queue: str) -> None:
        if self.room[queue].acquire(blocking=False):
            self.sender.submit(self._send, queue)

    def _send(self, queue: str) -> None:
        self.room[queue].release()
        if monotonic() < self.quiet_until:
            return
        try:
            self.link = self.link or celery_app().connection_for_write()
            celery_app().send_task(DRAIN_TASK, [queue], queue=queue, connection=self.link)
        except Exception as error:  # Each transport has errors of its own.
            logger.warning("The broker cannot be reached; workers look for jobs themselves: %s", error)
            link, self.link, self.quiet_until = self.link, None, monotonic() + QUIET_AFTER_FAULT
            if link:
                link.collect()


@cache
def _nudges(process: int) -> _Nudges:
    """Threads do not survive a fork."""
    return _Nudges()


def nudge(queue: str) -> None:
    """Wake a worker. If that fails, one finds the job by itself a few seconds later."""
    _nudges(os.getpid()).add(queue)


def listen(queue: str, woken: Callable[[str], None]) -> None:
    """Be a Celery worker until the process is told to stop."""
    from celery.exceptions import SecurityWarning

    # Celery warns against running as root, as one does in a container. It takes only JSON from the broker.
    warnings.simplefilter("ignore", SecurityWarning)
    app = celery_app()
    app.task(name=DRAIN_TASK)(woken)
    app.Worker(
        hostname=f"{queue}-{os.getpid()}@%h",
        queues=[queue],
        pool_cls="solo",
        quiet=True,
        loglevel="WARNING",
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def fault() -> str:
    """Why the broker cannot be reached, or nothing if it can."""
    try:
        with celery_app().connection_for_write() as link:
            link.ensure_connection(max_retries=0)
            link.default_channel.queue_declare("studyshelf.check")
    except Exception as error:
        return str(error) or type(error).__name__
    return ""
