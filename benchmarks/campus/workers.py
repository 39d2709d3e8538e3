"""Times a whole run with one training worker and with two, on PostgreSQL, Redis and an S3 store.

Each worker has an empty home of its own, as on another machine, but all share this machine's cores with the three
servers. Each run is the portal's first, and is timed from when it is asked for, once the workers are idle.
"""

import time
from contextlib import ExitStack

from django.db import connection

from accounts.actors import SYSTEM
from benchmarks.campus.processes import Running, settle
from benchmarks.campus.steps import Work
from portal.core.jobs import TRAINING
from recommender.models import GroupList, Run, StudentLists, Taste
from recommender.services.runs import start_run


def time_workers(work: Work) -> dict:
    return {"runs": [_run_with(count, work) for count in (1, 2)]}


def _run_with(count: int, work: Work) -> dict:
    Run.objects.all().delete()
    StudentLists.objects.all().delete()
    GroupList.objects.update(stamp="")
    Taste.objects.all().delete()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
    homes = [work.scratch / f"worker-{number}-of-{count}" for number in range(count)]
    with ExitStack() as stack:
        workers = [
            stack.enter_context(
                Running("portal", "worker", TRAINING, log=home.with_suffix(".log"), home=home)
            )
            for home in homes
        ]
        settle(*workers)
        for worker in workers:
            worker.keep_weighing()
        start, run, stages = time.perf_counter(), start_run(actor=SYSTEM), {}
        while stage := run.stage:
            time.sleep(0.25)
            for worker in workers:
                if worker.process.poll() is not None:
                    raise worker.fault()
            run.refresh_from_db()
            stages[str(stage.label)] = time.perf_counter() - start
    if run.error:
        raise RuntimeError(run.error)
    return {
        "workers": count,
        "seconds": run.seconds,
        "stages_ended": stages,
        "lists": StudentLists.objects.count(),
        "megabytes": max(worker.peak for worker in workers),
    }
