"""Drives the mix of `mix.py` with wrk against `studyshelf serve`, with its default settings.

A thousand students are online, none of whom has been yet today. Sixteen connections each send the next request as
soon as the last is answered. wrk, and any database server, share the machine with the portal. Before that, each
call of the mix is sent a few times, for each process to load what it keeps, and the jobs that fall due at a
start are waited for.
"""

import json
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from django.db import transaction

from benchmarks.campus.calls import Call, Request
from benchmarks.campus.cast import Cast
from benchmarks.campus.mix import MIX
from benchmarks.campus.processes import Server, serving, settle
from benchmarks.campus.steps import Work
from portal.core.models import Job

ONLINE, CONNECTIONS = 1000, 16
WARMING_ROUNDS = 4
# Requests are prepared for this rate. Past it they come round again, and the report says so.
MOST_A_SECOND = 400
SCRIPT = Path(__file__).with_suffix(".lua")


def drive_load(work: Work) -> dict:
    cast = Cast(online=ONLINE)
    calls, shares = zip(*((call, share) for call, share in MIX if work.wants(call.name)), strict=True)
    drawn = cast.random.choice(len(calls), work.seconds * MOST_A_SECOND, p=np.divide(shares, sum(shares)))
    with transaction.atomic():
        requests = [cast.request(calls[place]) for place in drawn]
    with serving(work.log) as server:
        warm_up(server, cast, calls)
        figures = _wrk(server, requests, work.scratch / "requests", work.seconds)
        server.running.weigh()
    log = work.log.read_text()
    return figures | {
        "locked": log.count("database is locked"),
        "logged": log.count("Traceback"),
        "megabytes": server.running.peak,
    }


def warm_up(server: Server, cast: Cast, calls: Sequence[Call]) -> None:
    for call in [*calls] * WARMING_ROUNDS:
        cast.request(call).send(server.port)
    # The jobs that fall due at a start may be waiting for a database server, whose work `settle` does not see.
    while Job.objects.filter(is_periodic=True, attempts__gt=0, has_failed=False).exists():
        time.sleep(0.5)
    settle(server.running)


def _wrk(server: Server, requests: list[Request], folder: Path, seconds: int) -> dict:
    folder.mkdir()
    for number in range(CONNECTIONS):
        texts = [(request.call.status, bytes(request)) for request in requests[number::CONNECTIONS]]
        (folder / str(number)).write_bytes(b"".join(b"%d %d\n%b" % (s, len(text), text) for s, text in texts))
    options = [f"-t{CONNECTIONS}", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=10s", f"-s{SCRIPT}"]
    output = subprocess.check_output(["wrk", *options, f"http://127.0.0.1:{server.port}", "--", folder])
    return json.loads(output.splitlines()[-1])
