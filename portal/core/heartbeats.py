"""How the status page knows which workers and schedulers are alive."""

import os
import socket
import threading
import time
from contextlib import suppress
from datetime import timedelta

from django.db import Error, connection
from django.db.models import QuerySet
from django.utils import timezone

from portal.core.models import Heartbeat

SCHEDULER = "scheduler"
EVERY = timedelta(seconds=15)


def start_heartbeat(duty: str) -> None:
    """In a thread, so that it goes on during a long job."""
    process = f"{socket.gethostname()} #{os.getpid()}"

    def beat() -> None:
        while True:
            with suppress(Error):
                Heartbeat(process=process, duty=duty, seen_at=timezone.now()).save()
            connection.close()
            time.sleep(EVERY.total_seconds())

    threading.Thread(target=beat, daemon=True).start()


def living() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen_at__gt=timezone.now() - 3 * EVERY)


def forget_the_dead() -> None:
    Heartbeat.objects.exclude(pk__in=living()).delete()
