"""Runs `benchmarks.startup`, which needs no campus, and keeps its figures."""

import re

from benchmarks.campus.processes import Running
from benchmarks.campus.steps import Work


def time_startup(work: Work) -> dict:
    with Running("benchmarks.startup", log=work.log) as running:
        if running.process.wait():
            raise running.fault()
    printed = work.log.read_text()
    resident, proportional = re.findall(r"(\d+) +(\d+)  all", printed)[-1]
    return {
        "seconds": float(re.findall(r"`serve` to its first page: median ([\d.]+)", printed)[0]),
        "megabytes": int(proportional),
        "resident": int(resident),
        "printed": printed,
    }
