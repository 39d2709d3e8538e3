"""Times students' pages, one request at a time, while `studyshelf serve` trains.

The pages are those of the mixed load, in turn. A whole run takes too long to sit through twice, so each of its three
long stages is sampled for `--seconds`: preparing lists, which writes all the time; reading the data; and fitting.
"""

import time
from collections import defaultdict
from itertools import cycle

import numpy as np
from django.db import transaction

from accounts.actors import SYSTEM
from benchmarks.campus.cast import Cast
from benchmarks.campus.load import warm_up
from benchmarks.campus.mix import STUDENT_PAGES
from benchmarks.campus.processes import serving
from benchmarks.campus.steps import Work
from portal.core.models import Job
from recommender.models import Run
from recommender.services.preparing import shard_bounds
from recommender.services.runs import STEP_JOB, owe_steps, start_run

SAMPLED = (Run.Stage.LISTS, Run.Stage.GATHER, Run.Stage.FIT)
PREPARED_A_SECOND = 100


def time_pages_while_training(work: Work) -> dict:
    cast, calls = Cast(), [call for call, _ in STUDENT_PAGES if work.wants(call.name)]
    count = len(SAMPLED) * work.seconds * PREPARED_A_SECOND // len(calls)
    with transaction.atomic():
        requests = cycle([cast.request(call) for _ in range(count) for call in calls])
    by_page, by_stage = defaultdict(list), defaultdict(list)
    with serving(work.log) as server:
        warm_up(server, cast, calls)
        run = _prepare_lists_again()
        for stage in SAMPLED:
            if stage == Run.Stage.GATHER:
                run = start_run(actor=SYSTEM, instead=True)
            _wait_until_begun(run, stage)
            end = time.monotonic() + work.seconds
            while time.monotonic() < end and _stage_of(run) == stage:
                request = next(requests)
                milliseconds = request.send(server.port).milliseconds
                by_page[request.call.name].append(milliseconds)
                by_stage[str(stage.label)].append(milliseconds)
    return {"pages": _rows(by_page), "stages": _rows(by_stage)}


@transaction.atomic
def _prepare_lists_again() -> Run:
    run = Run.objects.get(state=Run.State.LIVE)
    owe_steps(run, [f"{Run.Stage.LISTS} {first} {last}" for first, last in shard_bounds()])
    return run


def _stage_of(run: Run) -> Run.Stage | None:
    run.refresh_from_db(fields=["steps"])
    return run.stage


def _wait_until_begun(run: Run, stage: Run.Stage) -> None:
    """Until a worker has taken one of its steps."""
    taken = Job.objects.filter(name=STEP_JOB, attempts__gt=0, arguments__contains=f'"{stage}')
    while not taken.exists():
        if _stage_of(run) is None:
            raise RuntimeError(
                f"The run ended before the stage “{stage}”. {Run.objects.get(pk=run.pk).error}"
            )
        time.sleep(0.1)


def _rows(times: dict[str, list[float]]) -> dict[str, dict]:
    return {
        name: {"count": len(taken), "elapsed": np.percentile(taken, [50, 95, 100]).tolist()}
        for name, taken in times.items()
    }
