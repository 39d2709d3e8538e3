"""Wakes workers for jobs whose time has come. Every quick worker stands for it, and one at a time acts."""

import logging
import os
import socket
import threading
import time

from django.db import close_old_connections, transaction
from django.utils import timezone

from portal.core import heartbeats, worker
from portal.core.locks import portal_lock
from portal.core.models import Heartbeat

logger = logging.getLogger(__name__)

PAUSE = 1.0  # seconds


def stand_as_scheduler() -> None:
    threading.Thread(target=_stand, daemon=True).start()


def _stand() -> None:
    while True:
        try:
            _act_when_elected()
        except Exception as error:  # A full disk or an absent database may pass.
            logger.warning("The scheduler cannot work, and will try again: %s", error)
        close_old_connections()
        time.sleep(PAUSE)


def _act_when_elected() -> None:
    with portal_lock("scheduler") as confirm:
        worker.schedule_periodic_jobs()
        while True:
            _beat()
            for _ in range(int(heartbeats.EVERY.total_seconds() / PAUSE)):
                confirm()
                worker.sweep()
                close_old_connections()
                time.sleep(PAUSE)


@transaction.atomic
def _beat() -> None:
    """Whoever acted before has lost the lock, however fresh its heartbeat."""
    Heartbeat.objects.filter(duty=heartbeats.SCHEDULER).delete()
    process = f"{socket.gethostname()} #{os.getpid()}.{threading.get_native_id()}"
    Heartbeat.objects.create(process=process, duty=heartbeats.SCHEDULER, seen_at=timezone.now())
