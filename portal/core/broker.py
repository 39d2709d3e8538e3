"""Celery, which wakes workers. It is imported on first use, so that commands without jobs start quickly."""

import logging
import sqlite3
from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from celery import Celery

logger = logging.getLogger(__name__)

DRAIN_TASK = "studyshelf.drain"


@cache
def celery_app() -> "Celery":
    from celery import Celery

    # The Django fix-up would put the current folder on sys.path, where it can shadow our packages.
    app = Celery("studyshelf", broker=settings.BROKER_URL, fixups=[])
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_connection_timeout=1,
        broker_transport_options={"max_retries": 0}
        | ({"socket_connect_timeout": 1} if settings.REDIS_URL else {}),
    )
    return app


def nudge(queue: str) -> None:
    """Wake a worker. If the broker is away, the scheduler's sweep does it later."""
    try:
        celery_app().send_task(DRAIN_TASK, [queue], queue=queue)
    except Exception as error:
        logger.warning("The broker cannot be reached; jobs will wait for it: %s", error)


def prune() -> None:
    """The embedded broker never deletes what it has delivered."""
    if settings.BROKER_FILE.exists():
        with closing(sqlite3.connect(settings.BROKER_FILE)) as database, database:
            database.execute("DELETE FROM kombu_message WHERE NOT visible")


def fault() -> str:
    """Why the broker cannot be reached, or nothing if it can."""
    try:
        with celery_app().connection_for_write() as link:
            link.ensure_connection(max_retries=0)
            link.default_channel.queue_declare("studyshelf.check")
    except Exception as error:
        return str(error) or type(error).__name__
    return ""
