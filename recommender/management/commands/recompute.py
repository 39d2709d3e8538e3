import time
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from accounts.actors import SYSTEM
from portal.core import worker
from portal.core.jobs import TRAINING
from recommender.models import Run
from recommender.selectors.runs import runs
from recommender.services.runs import give_up_on_lost_steps, start_run, step_begun


class Command(BaseCommand):
    help = "Train the recommender now, publish it, and wait. Any running workers share the work."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--force", action="store_true", help="publish it even if it is worse")
        parser.add_argument(
            "--no-lists", action="store_false", dest="lists", help="choose each list when it is asked for"
        )

    def handle(self, *args: Any, force: bool, lists: bool, verbosity: int, **options: Any) -> None:
        said = set()

        def say_stage(run: Run, **kwargs: Any) -> None:
            if verbosity and run.stage and run.stage not in said:
                said.add(run.stage)
                self.stdout.write(f"{run.stage.label}…")
                self.stdout.flush()

        step_begun.connect(say_stage)
        run = start_run(actor=SYSTEM, instead=True, force=force, lists=lists)
        while not run.finished_at:
            say_stage(run)
            if not worker.drain(TRAINING):
                time.sleep(0.2)
                give_up_on_lost_steps(actor=SYSTEM)
            run.refresh_from_db()
            if run.state == Run.State.CANCELLED:
                run = runs(SYSTEM)[0]
        if run.error:
            raise CommandError(f"Run {run.pk} failed, and the last good run goes on serving. {run.error}")
        if verbosity:
            self.stdout.write(_outcome(run))


def _outcome(run: Run) -> str:
    if run.state == Run.State.REFUSED:
        return (
            "Run {pk} scored {new_ndcg:.3f} against the live run's {live_ndcg:.3f} on {visits} held-out visits, "
            "so the live run stays. `recompute --force` publishes a run anyway."
        ).format(pk=run.pk, **run.report["comparison"])
    outcome = (
        "Run {pk} is live after {seconds:.0f} s: {users:,} users, {resources:,} resources, {events:,} events."
    )
    if figures := run.report["figures"]:
        outcome += "\nOn held-out visits its nDCG@10 is {ndcg:.3f}; the most popular resources get {popular_ndcg:.3f}."
    return outcome.format(pk=run.pk, seconds=run.seconds, **run.report["sizes"], **(figures or {}))
