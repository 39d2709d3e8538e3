"""How the portal is doing now, and what an admin can do about a failed job."""

import shutil
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Count, Min, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, require
from accounts.models import Permission
from portal.core import audit, heartbeats
from portal.core.errors import NotFound
from portal.core.jobs import QUEUES
from portal.core.models import Job
from portal.core.worker import due_jobs
from recommender.models import Run
from resources.models import StoredFile
from search.selectors.health import IndexStatus, index_lag, index_status


@dataclass(frozen=True)
class Queue:
    name: str
    workers: list[str]
    waiting: int
    waiting_since: datetime | None


@dataclass(frozen=True)
class Storage:
    files: int
    file_bytes: int
    database_bytes: int
    free_bytes: int


@dataclass(frozen=True)
class Status:
    schedulers: list[str]
    queues: list[Queue]
    failed_jobs: QuerySet[Job]
    index: IndexStatus
    index_lag: int
    live_run: Run | None
    last_run: Run | None
    storage: Storage


def portal_status(actor: Actor) -> Status:
    require(actor, Permission.MANAGE_PORTAL)
    living = list(heartbeats.living())

    def on_duty(duty: str) -> list[str]:
        return [beat.process for beat in living if beat.duty == duty]

    def queue(name: str) -> Queue:
        return Queue(
            name, on_duty(name), **due_jobs(name).aggregate(waiting=Count("pk"), waiting_since=Min("due_at"))
        )

    return Status(
        schedulers=on_duty(heartbeats.SCHEDULER),
        queues=[queue(name) for name in QUEUES],
        failed_jobs=_failed().order_by("-pk"),
        index=index_status(actor),
        index_lag=index_lag(actor),
        live_run=Run.objects.filter(state=Run.State.LIVE).first(),
        last_run=Run.objects.first(),
        storage=Storage(
            **StoredFile.objects.aggregate(files=Count("pk"), file_bytes=Sum("size", default=0)),
            database_bytes=_database_bytes(),
            free_bytes=free_bytes(),
        ),
    )


@transaction.atomic
def settle_failed_job(*, actor: Actor, job_id: int, retry: bool) -> None:
    """Try it again, or give it up. A periodic job is never given up; it only loses its error."""
    require(actor, Permission.MANAGE_PORTAL)
    this = _failed().filter(pk=job_id)
    if not (job := this.first()):
        raise NotFound(_("This job is no longer among the failed ones."))
    if retry:
        this.update(has_failed=False, attempts=0, error="", due_at=timezone.now(), nudged_at=None)
    elif job.is_periodic:
        this.update(error="")
    else:
        this.delete()
    audit.record(actor, "job.retried" if retry else "job.discarded", job.name)


def free_bytes() -> int:
    return min(shutil.disk_usage(folder).free for folder in (settings.HOME, settings.SHARED_FOLDER) if folder)


def _failed() -> QuerySet[Job]:
    return Job.objects.filter(has_failed=True) | Job.objects.filter(is_periodic=True, attempts=0).exclude(
        error=""
    )


def _database_bytes() -> int:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
            if connection.vendor == "sqlite"
            else "SELECT pg_database_size(current_database())"
        )
        return cursor.fetchone()[0]
