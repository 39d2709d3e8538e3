"""Running jobs: claim with a lease, renew it while working, retry a few times, then give up visibly."""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import Error, close_old_connections, connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from portal.core import broker
from portal.core.heartbeats import start_heartbeat
from portal.core.jobs import JOB_TYPES, QUEUES, encoded
from portal.core.models import Job
from portal.core.outages import outage_behind

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
NUDGE_AGAIN_AFTER = timedelta(seconds=15)
OVERDUE_AFTER = timedelta(seconds=3)
RETRY_AFTER = timedelta(seconds=5)
MOST_ATTEMPTS = 4


def work(queue: str, when_idle: Callable[[], None] = lambda: None) -> None:
    """Run the queue's jobs, one at a time, until the process is told to stop."""
    one_at_a_time = threading.Lock()

    def woken(queue: str) -> None:
        with one_at_a_time, _surviving():
            drain(queue)

    def look_out() -> None:
        """For jobs that no nudge has brought a worker to, so that work goes on without the broker."""
        while True:
            time.sleep(OVERDUE_AFTER.total_seconds())
            with one_at_a_time, _surviving():
                if due_jobs(queue).filter(due_at__lt=timezone.now() - OVERDUE_AFTER).exists():
                    drain(queue)
                else:
                    when_idle()

    start_heartbeat(queue)
    threading.Thread(target=look_out, daemon=True).start()
    broker.listen(queue, woken)


def drain(queue: str) -> int:
    """Run the queue's due jobs until there are none, and say how many there were."""
    count = 0
    while claimed := claim(queue):
        _run(claimed)
        count += 1
    return count


def claim(queue: str) -> Job | None:
    while due := due_jobs(queue).order_by("due_at", "pk").first():
        # Still due, too: a periodic job that another worker has run meanwhile has the same count again.
        unclaimed = due_jobs(queue).filter(pk=due.pk, attempts=due.attempts)
        if unclaimed.update(attempts=due.attempts + 1, due_at=timezone.now() + LEASE):
            due.attempts += 1
            return due
    return None


def sweep() -> None:
    """Wake workers for jobs whose time has come, whose nudge was lost or whose worker died.

    Several machines may sweep at once: only the one that marks a row nudges for it.
    """
    now = timezone.now()
    for queue in QUEUES:
        forgotten = due_jobs(queue).filter(Q(nudged_at=None) | Q(nudged_at__lt=now - NUDGE_AGAIN_AFTER))
        if forgotten.exists():
            for _ in range(min(forgotten.update(nudged_at=now), broker.MOST_NUDGES)):
                broker.nudge(queue)


def schedule_periodic_jobs() -> None:
    """Each has one lasting row, which is due again some time after it last ran, even if the machine slept."""
    rows = [
        Job(name=kind.name, queue=kind.queue, is_periodic=True) for kind in JOB_TYPES.values() if kind.every
    ]
    Job.objects.bulk_create(rows, ignore_conflicts=True)


@contextmanager
def doing_it_here(name: str, /, **arguments: object) -> Iterator[None]:
    """The block does a job's work in this process. If it does not get to its end, a worker runs the job."""
    job = Job.objects.create(
        name=name,
        queue=JOB_TYPES[name].queue,
        arguments=encoded(arguments),
        attempts=1,
        due_at=timezone.now() + LEASE,
    )
    try:
        with _lease_renewed(job):
            yield
    except BaseException:
        with suppress(Error):
            _as_read(job).update(due_at=timezone.now())
        raise
    _settle(job, "")


@contextmanager
def _surviving() -> Iterator[None]:
    try:
        yield
    except Error as error:
        logger.warning("The worker cannot use the database: %s", error)
    finally:
        close_old_connections()


def due_jobs(queue: str) -> QuerySet[Job]:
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
        message = f"{type(error).__name__}: {error}"
        if outage_behind(error):
            # It is not the job's fault, so it costs no attempt, however long it lasts.
            logger.warning("Job %s waits for an outage to pass: %s", job, message)
            again = timezone.now() + RETRY_AFTER
            _note(job, attempts=job.attempts - 1, error=message, due_at=again, nudged_at=None)
            return
        logger.exception("Job %s failed (attempt %d of %d)", job, job.attempts, MOST_ATTEMPTS)
        if job.attempts < MOST_ATTEMPTS:
            _note(job, error=message, due_at=timezone.now() + RETRY_AFTER * job.attempts**2)
        else:
            _settle(job, message)
    else:
        _settle(job, "")


def _settle(job: Job, error: str) -> None:
    every = job.name in JOB_TYPES and JOB_TYPES[job.name].every
    if job.is_periodic and every:
        _note(job, attempts=0, error=error, due_at=timezone.now() + every, nudged_at=None)
    elif error:
        _note(job, has_failed=True, error=error)
    else:
        _persistently(_as_read(job).delete)


def _note(job: Job, **changes: object) -> None:
    _persistently(lambda: _as_read(job).update(**changes))


def _persistently(write: Callable[[], object]) -> None:
    """A job whose outcome is not written counts as having killed its worker."""
    while True:
        try:
            write()
            return
        except Error as error:
            if not outage_behind(error):
                raise
            logger.warning("Waiting for the database, to note how a job went: %s", error)
            connection.close()
            time.sleep(OVERDUE_AFTER.total_seconds())


@contextmanager
def _lease_renewed(job: Job) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 3):
            with suppress(Error):
                _as_read(job).update(due_at=timezone.now() + LEASE)
            connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
