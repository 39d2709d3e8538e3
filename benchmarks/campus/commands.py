"""Times each command from the start of Python to its end, with the peak memory of all its processes."""

from benchmarks.campus.processes import timed_command
from benchmarks.campus.steps import Work
from recommender.models import StudentLists


def reindex(work: Work) -> dict:
    return {"commands": {"reindex": timed_command("reindex", log=work.log)}}


def recompute(work: Work) -> dict:
    figures = timed_command("recompute", "--force", log=work.log)
    return {"commands": {"recompute": figures}, "lists": StudentLists.objects.count()}
