import os
import sys
import time
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from portal.core import worker
from portal.core.jobs import QUEUES, QUICK, TRAINING
from portal.core.scheduler import stand_as_scheduler

LINGER = 15.0  # seconds that a worker keeps the numerics for more work
IDLE_SHARE = 0.05  # of a core; the periodic jobs take less


class Command(BaseCommand):
    help = "One Celery worker for a queue. `serve` starts one for each; more may run on any machine."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=QUEUES)
        parser.add_argument("--replaceable", action="store_true", help=SUPPRESS)  # `serve` starts another

    def handle(self, *args: Any, queue: str, replaceable: bool, **options: Any) -> None:
        if queue == TRAINING:
            os.nice(10)  # Pages come first.
        if queue == QUICK:
            stand_as_scheduler()
        self.replaceable = replaceable
        self.busy_at, self.spent = time.monotonic(), time.process_time()
        worker.work(queue, self.leave_if_grown)

    def leave_if_grown(self) -> None:
        """Ending is the only way for Python to give back the memory of the numerics and of what they worked on."""
        now, spent = time.monotonic(), time.process_time()
        if spent - self.spent > IDLE_SHARE * LINGER:
            self.busy_at, self.spent = now, spent
        elif self.replaceable and now - self.busy_at > LINGER and "scipy" in sys.modules:
            os._exit(0)
