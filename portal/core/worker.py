"""Running jobs: claim with a lease, renew it while working, retry a few times, then give up visibly."""

import json
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from portal.core import broker
from portal.core.jobs import JOB_TYPES, QUEUES
from portal.core.models import Job

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
NUDGE_AGAIN_AFTER = timedelta(seconds=15)
RETRY_AFTER = timedelta(seconds=5)
MOST_ATTEMPTS = 4
MOST_NUDGES = 8


def drain(queue: str) -> int:
    """Run the queue's due jobs until there are none, and say how many there were."""
    count = 0
    while claimed := claim(queue):
        _run(claimed)
        count += 1
    return count


def claim(queue: str) -> Job | None:
    while due := _due(queue).order_by("due_at", "pk").first():
        if _as_read(due).update(attempts=due.attempts + 1, due_at=timezone.now() + LEASE):
            due.attempts += 1
            return due
    return None


def sweep() -> None:
    """Wake workers for jobs whose time has come, whose nudge was lost or whose worker died.

    Several machines may sweep at once: only the one that marks a row nudges for it.
    """
    now = timezone.now()
    for queue in QUEUES:
        forgotten = _due(queue).filter(Q(nudged_at=None) | Q(nudged_at__lt=now - NUDGE_AGAIN_AFTER))
        if forgotten.exists():
            for _ in range(min(forgotten.update(nudged_at=now), MOST_NUDGES)):
                broker.nudge(queue)


def schedule_periodic_jobs() -> None:
    """Each has one lasting row, which is due again some time after it last ran, even if the machine slept."""
    rows = [
        Job(name=kind.name, queue=kind.queue, is_periodic=True) for kind in JOB_TYPES.values() if kind.every
    ]
    Job.objects.bulk_create(rows, ignore_conflicts=True)


def _due(queue: str) -> QuerySet[Job]:
    return Job.objects.filter(queue=queue, has_failed=False, due_at__lte=timezone.now())


def _as_read(job: Job) -> QuerySet[Job]:
    """The row, unless another worker has claimed it since."""
    return Job.objects.filter(pk=job.pk, attempts=job.attempts)


def _run(job: Job) -> None:
    if job.attempts > MOST_ATTEMPTS:
        _settle(job, "The worker died each time it ran this job.")
        return
    try:
        with _lease_renewed(job):
            JOB_TYPES[job.name].run(**json.loads(job.arguments))
    except Exception as error:
        logger.exception("Job %s failed (attempt %d of %d)", job, job.attempts, MOST_ATTEMPTS)
        message = f"{type(error).__name__}: {error}"
        if job.attempts < MOST_ATTEMPTS:
            _as_read(job).update(error=message, due_at=timezone.now() + RETRY_AFTER * job.attempts**2)
        else:
            _settle(job, message)
    else:
        _settle(job, "")


def _settle(job: Job, error: str) -> None:
    every = job.name in JOB_TYPES and JOB_TYPES[job.name].every
    if job.is_periodic and every:
        _as_read(job).update(attempts=0, error=error, due_at=timezone.now() + every, nudged_at=None)
    elif error:
        _as_read(job).update(has_failed=True, error=error)
    else:
        _as_read(job).delete()


@contextmanager
def _lease_renewed(job: Job) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 3):
            with suppress(DatabaseError):
                _as_read(job).update(due_at=timezone.now() + LEASE)
            connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
