"""Starting runs, and choosing which one is live. `workflow.py` does the work between."""

import logging
import shutil
from contextlib import suppress
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import SYSTEM, Actor, active_user, require, require_system
from accounts.models import Permission
from portal.core import audit, counters, jobs
from portal.core.errors import Conflict
from portal.core.home import home_folder
from portal.core.models import Job
from recommender.models import Run, StudentLists
from recommender.selectors.runs import get_run, is_stale, present_facts, run_before_live

logger = logging.getLogger(__name__)

STEP_JOB = "recommender.run_step"
RUNS_KEPT = 400
IN_USE = Q(state=Run.State.LIVE) | Q(finished_at=None)

# run: this process has begun one of its steps.
step_begun = Signal()


def lock_runs() -> None:
    """Until the transaction ends, so that runs change state one at a time, on any number of machines."""
    counters.bump("runs")


@transaction.atomic
def start_run(*, actor: Actor, instead: bool = False, force: bool = False, lists: bool = True) -> Run:
    """With `instead`, it replaces one that is under way. With `force`, it goes live even if it is worse."""
    require(actor, Permission.MANAGE_PORTAL)
    lock_runs()
    for run in Run.objects.filter(finished_at=None):
        if not instead:
            raise Conflict(_("A run is already under way. Wait for it to finish."))
        end_run(run, Run.State.CANCELLED)
    run = Run.objects.create(
        started_by=active_user(actor),
        started_at=timezone.now(),
        is_forced=force,
        prepares_lists=lists,
        facts=present_facts(SYSTEM),
    )
    owe_steps(run, [Run.Stage.GATHER, *(f"{Run.Stage.GATHER} {shard}" for shard in run.text_shards)])
    if actor is not SYSTEM:
        audit.record(actor, "run.started", run)
    return run


def start_run_if_stale(*, actor: Actor) -> None:
    require_system(actor)
    give_up_on_lost_steps(actor=actor)
    if is_stale(actor):
        with suppress(Conflict):
            start_run(actor=actor)


def give_up_on_lost_steps(*, actor: Actor) -> None:
    """A step that kills its worker each time, as by running out of memory, cannot report that itself."""
    require_system(actor)
    if not Run.objects.filter(finished_at=None).exists():
        return
    with transaction.atomic():
        lock_runs()
        owed = Job.objects.filter(name=STEP_JOB)
        if not owed.filter(has_failed=False).exists():
            error = owed.values_list("error", flat=True).last() or "Its jobs were lost."
            for run in Run.objects.filter(finished_at=None):
                end_run(run, Run.State.FAILED, error)
            owed.delete()


def owe_steps(run: Run, steps: list[str]) -> None:
    """Besides those that it owes already. With none left, the run is finished."""
    run.steps += steps
    run.finished_at = None if run.steps else timezone.now()
    run.save()
    for step in steps:
        jobs.enqueue(STEP_JOB, run_id=run.pk, step=step)


def end_run(run: Run, state: Run.State, error: str = "") -> None:
    """One that is already published stays so: lists that it did not prepare are made when they are asked for."""
    if run.state == Run.State.TRAINING:
        run.state = state
    run.error, run.steps = error or run.error, []
    owe_steps(run, [])


def publish(run: Run) -> None:
    """Call with the runs locked. The row is all that readers go by, so they see the old run or the new."""
    Run.objects.filter(state=Run.State.LIVE).update(state=Run.State.RETIRED)
    run.state, run.published_at = Run.State.LIVE, timezone.now()
    run.save()


@transaction.atomic
def make_live(*, actor: Actor, run_id: int) -> Run:
    """Go back to the run before, or take one that was refused. Lists shown today keep their order."""
    lock_runs()
    run = get_run(actor, run_id)
    if not run.can_go_live:
        raise Conflict(_("This run cannot go live: it is live already, or its models are gone."))
    publish(run)
    StudentLists.objects.filter(shown_on=None).delete()
    audit.record(actor, "run.made_live", run)
    return run


@transaction.atomic
def report_damage(key: UUID, error: Exception) -> None:
    """Go back to the run before, if there is one, and train again."""
    lock_runs()
    if not Run.objects.filter(key=key, state=Run.State.LIVE).update(
        state=Run.State.DAMAGED, error=str(error)
    ):
        return
    logger.error("%s", error)
    if earlier := run_before_live(SYSTEM):
        publish(earlier)
    if not Run.objects.filter(state=Run.State.TRAINING).exists():
        start_run(actor=SYSTEM, instead=True)


def drop_old_files(*, actor: Actor) -> None:
    """Files are kept for the live run, the one before it, and the latest if that was refused."""
    # Here, since it needs NumPy and every command loads this module.
    from recommender.services.model_files import drop_files

    require_system(actor)
    with transaction.atomic():
        lock_runs()  # or an admin could make one of them live meanwhile
        latest = Run.objects.exclude(finished_at=None).first()
        spare = [run_before_live(actor), latest if latest and latest.state == Run.State.REFUSED else None]
        old = Run.objects.filter(has_files=True).exclude(IN_USE | Q(pk__in=[run.pk for run in spare if run]))
        keys = list(old.values_list("key", flat=True))
        old.update(has_files=False)
    for key in keys:
        drop_files(key)
    if latest:
        Run.objects.filter(has_files=False, pk__lte=latest.pk - RUNS_KEPT).delete()
    drop_old_copies()


def drop_old_copies() -> None:
    """Those on this host. A process that still maps one keeps it until it lets go."""
    copies = list(home_folder("cache", "models").iterdir())
    kept = {key.hex for key in Run.objects.filter(IN_USE).values_list("key", flat=True)}
    for folder in copies:
        if folder.name not in kept:
            shutil.rmtree(folder, ignore_errors=True)
