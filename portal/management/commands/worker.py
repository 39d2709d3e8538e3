import os
import warnings
from argparse import ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning
from django.core.management.base import BaseCommand
from django.db import close_old_connections

from portal.core import broker, worker
from portal.core.heartbeats import start_heartbeat
from portal.core.jobs import QUEUES, TRAINING


class Command(BaseCommand):
    help = "One Celery worker for a queue. `serve` starts one for each; more may run on any machine."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=QUEUES)

    def handle(self, *args: Any, queue: str, **options: Any) -> None:
        if queue == TRAINING:
            os.nice(10)  # Pages come first.
        # Celery warns against running as root, as one does in a container. It takes only JSON from the broker.
        warnings.simplefilter("ignore", SecurityWarning)
        start_heartbeat(queue)
        app = broker.celery_app()
        app.task(name=broker.DRAIN_TASK)(_drain)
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


def _drain(queue: str) -> None:
    try:
        worker.drain(queue)
    finally:
        close_old_connections()
