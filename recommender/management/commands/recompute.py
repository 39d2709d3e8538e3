import os
import subprocess
import sys
import time
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from socket import gethostname
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from accounts.actors import SYSTEM
from portal.core import heartbeats, worker
from portal.core.jobs import TRAINING
from recommender.models import Run
from recommender.selectors.runs import runs
from recommender.services.runs import give_up_on_lost_steps, start_run, step_begun

MEMORY_EACH = 3 * 2**30  # twice what one takes at campus size
MOST_PROCESSES = 8  # More would only wait for the slowest model.
NICENESS = 10  # as a training worker's: pages come first


class Command(BaseCommand):
    help = "Train the recommender now, publish it, and wait. Any running workers share the work."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--force", action="store_true", help="publish it even if it is worse")
        parser.add_argument(
            "--no-lists", action="store_false", dest="lists", help="choose each list when it is asked for"
        )
        parser.add_argument(
            "--processes", type=int, help="how many work on it here (default: one a core, as memory allows)"
        )
        parser.add_argument("--join", action="store_true", help=SUPPRESS)

    def run_from_argv(self, argv: list[str]) -> None:
        os.nice(max(NICENESS - os.nice(0), 0))  # not for a caller that goes on to serve pages
        super().run_from_argv(argv)

    def handle(self, *args: Any, force: bool, lists: bool, verbosity: int, **options: Any) -> None:
        if options["join"]:
            if run := Run.objects.first():
                _work_on(run)
            return
        if (processes := options["processes"]) is not None and processes < 1:
            raise CommandError("--processes must be 1 or more.")
        said = set()

        def say_stage(run: Run, **kwargs: Any) -> None:
            if verbosity and run.stage and run.stage not in said:
                said.add(run.stage)
                self.stdout.write(f"{run.stage.label}…")
                self.stdout.flush()

        step_begun.connect(say_stage)
        run = start_run(actor=SYSTEM, instead=True, force=force, lists=lists)
        with _more_processes((processes or (_room() if run.is_large else 1)) - 1):
            run = _work_on(run, say_stage)
        if run.error and run.state == Run.State.LIVE:
            raise CommandError(f"Run {run.pk} is live, but not all lists were prepared. {run.error}")
        if run.error:
            raise CommandError(f"Run {run.pk} failed, and the last good run goes on serving. {run.error}")
        if verbosity:
            self.stdout.write(_outcome(run))


def _work_on(run: Run, looked_at: Callable[[Run], None] = lambda run: None) -> Run:
    """Until it is finished, or the run that has replaced it is."""
    while not run.finished_at:
        looked_at(run)
        if not worker.drain(TRAINING):
            time.sleep(0.2)
            give_up_on_lost_steps(actor=SYSTEM)
        run.refresh_from_db()
        if run.state == Run.State.CANCELLED:
            run = runs(SYSTEM)[0]
    return run


def _room() -> int:
    """For how many processes this machine has room beside its workers."""
    cores = os.process_cpu_count() or 1
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    workers = heartbeats.living().filter(duty=TRAINING, process__startswith=f"{gethostname()} #").count()
    return max(min(cores, memory // MEMORY_EACH, MOST_PROCESSES) - workers, 1)


@contextmanager
def _more_processes(count: int) -> Iterator[None]:
    """If the command is killed outright, they finish the run and then end."""
    command = [sys.executable, "-P", "-m", "portal", "recompute", "--join"]
    where = {"STUDYSHELF_HOME": str(settings.HOME), "PYTHONPATH": str(Path(__file__).parents[3])}
    others = [subprocess.Popen(command, env=os.environ | where) for _ in range(count)]
    try:
        yield
        for process in others:
            process.wait()
    finally:
        for process in others:
            process.kill()


def _outcome(run: Run) -> str:
    if run.state == Run.State.REFUSED:
        return (
            "Run {pk} scored {new_ndcg:.3f} against the live run's {live_ndcg:.3f} on {visits} test visits, "
            "so the live run stays. `recompute --force` publishes a run anyway."
        ).format(pk=run.pk, **run.report["comparison"])
    outcome = (
        "Run {pk} is live after {seconds:.0f} s: {users:,} users, {resources:,} resources, {events:,} events."
    )
    if figures := run.report["figures"]:
        outcome += (
            "\nList quality (nDCG@10) on test visits: {ndcg:.3f}; the most popular get {popular_ndcg:.3f}."
        )
    return outcome.format(pk=run.pk, seconds=run.seconds, **run.report["sizes"], **(figures or {}))
