"""Times every page and API read, and the usual writes, one request at a time.

The server is the portal's own, with its default two processes, asked over loopback on a new connection each time.
The calls take turns, so that none finds the caches as it left them and all share the machine's noise. Each request
of a call comes from another person (`cast.py`) with other arguments (`arguments.py`). The first three rounds, in which
each process loads what it keeps, count only towards the call's `first`.
"""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from django.db import transaction

from accounts.actors import SYSTEM
from benchmarks.campus import staff_calls, student_calls
from benchmarks.campus.calls import Call, Request, Who
from benchmarks.campus.cast import Cast
from benchmarks.campus.coverage import untimed
from benchmarks.campus.processes import megabytes, probing
from benchmarks.campus.steps import Work
from resources.services.statistics import count_large_statistics

WARMING_ROUNDS = 3
# A call that has used this much is not sent again once it has five figures, so that a slow one ends too.
MILLISECONDS_A_CALL = 5000
SAVES_TO_FIND = 5

READS = [*student_calls.PAGES, *student_calls.API, *staff_calls.PAGES, *staff_calls.API]
PHASES = [student_calls.ARRIVALS, READS, [*student_calls.WRITES, *staff_calls.WRITES]]


def time_pages(work: Work) -> dict:
    if missing := untimed(call for calls in PHASES for call in calls):
        raise RuntimeError(f"Neither timed nor left out for a reason: {', '.join(missing)}.")
    count_large_statistics(actor=SYSTEM)  # as a worker does twice an hour
    cast = Cast()
    rows: dict[str, dict] = {}
    with probing(work.log) as server:
        for calls in PHASES:
            if chosen := [call for call in calls if work.wants(call.name) or call is student_calls.YARDSTICK]:
                rows |= _timed(server.port, cast, chosen, work.requests)
                server.running.weigh()
        found = [_save_and_find(server.port, cast) for _ in range(0 if work.only else SAVES_TO_FIND)]
        return {"calls": rows, "megabytes": server.running.peak, "seconds_to_find": found}


def _timed(port: int, cast: Cast, calls: Sequence[Call], count: int) -> dict[str, dict]:
    with transaction.atomic():
        requests = [cast.request(call) for _ in range(WARMING_ROUNDS + count) for call in calls]
    samples: defaultdict[str, list[tuple[float, ...]]] = defaultdict(list)
    for request in requests:
        taken = samples[request.call.name]
        counted = [sample[0] for sample in taken[WARMING_ROUNDS:]]
        if len(counted) < 5 or sum(counted) < MILLISECONDS_A_CALL:
            taken.append(_sample(port, request))
    return {call.name: _row(call, np.array(samples[call.name])) for call in calls}


def _sample(port: int, request: Request) -> tuple[float, ...]:
    answer = request.send(port)
    pid, queries, processor = answer.headers["Probe"].split()
    peak = megabytes(int(pid), "status", "VmHWM")
    Path(f"/proc/{pid}/clear_refs").write_text("5")  # The peak starts again from what it holds now.
    return answer.milliseconds, float(processor), int(queries), peak


def _row(call: Call, samples: np.ndarray) -> dict:
    elapsed, processor, queries, peak = samples[WARMING_ROUNDS:].T
    return {
        "kind": "write"
        if call.method != "GET"
        else "api"
        if call.is_api
        else "staff"
        if call.is_staff
        else "page",
        "is_home": call.path == "/" and not call.is_staff,
        "target": call.target,
        "no_target": call.no_target,
        "count": len(elapsed),
        "first": samples[:WARMING_ROUNDS, 0].max(),
        "elapsed": np.percentile(elapsed, [50, 95]).tolist(),
        "processor": np.percentile(processor, [50, 95]).tolist(),
        "queries": [int(np.median(queries)), int(queries.max())],
        "megabytes": peak.max(),
    }


def _save_and_find(port: int, cast: Cast) -> float:
    """Seconds from a teacher's saving a resource until a student's search finds it."""
    word = f"fresh{time.time_ns()}"
    adding = cast.request(replace(staff_calls.ADD, data={"title": word, "visibility": "campus"}))
    searching = cast.request(Call(Who.STUDENT, f'/api/v1/search/?q="{word}"'))
    start = time.perf_counter()
    adding.send(port)
    while word not in [hit["title"] for hit in json.loads(searching.send(port).body)["results"]]:
        time.sleep(0.05)
    return time.perf_counter() - start
