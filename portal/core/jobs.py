"""Declaring jobs and asking for them. `worker.py` runs them."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from portal.core import broker
from portal.core.models import Job

QUICK = "quick"
TRAINING = "training"
QUEUES = (QUICK, TRAINING)


@dataclass(frozen=True)
class JobType:
    name: str
    run: Callable[..., object]
    queue: str
    every: timedelta | None

    def enqueue(self, **arguments: object) -> None:
        enqueue(self.name, **arguments)


JOB_TYPES: dict[str, JobType] = {}


def job(*, queue: str = QUICK, every: timedelta | None = None) -> Callable[[Callable[..., object]], JobType]:
    """Declare a function in an app's `tasks` as the job "app.function". It must be safe to run twice."""

    def register(function: Callable[..., object]) -> JobType:
        name = f"{function.__module__.partition('.')[0]}.{function.__name__}"
        JOB_TYPES[name] = JobType(name, function, queue, every)
        return JOB_TYPES[name]

    return register


def enqueue(name: str, /, **arguments: object) -> None:
    """Owe a job as part of the current transaction. Arguments are JSON; an equal job that waits is not doubled."""
    queue, now = JOB_TYPES[name].queue, timezone.now()
    text = encoded(arguments)
    # Updating the waiting row also locks it, so no worker starts on it before this transaction's work is there.
    if not Job.objects.filter(name=name, arguments=text, attempts=0).update(due_at=now, nudged_at=now):
        Job.objects.create(name=name, queue=queue, arguments=text, due_at=now, nudged_at=now)
    transaction.on_commit(partial(broker.nudge, queue))


def encoded(arguments: Mapping[str, object]) -> str:
    return json.dumps(arguments, sort_keys=True)
