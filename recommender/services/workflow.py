"""A run, as stages of jobs: gather the data, fit each model, judge and publish, prepare each shard's lists.

Jobs may run on any number of workers, and whichever finishes the last that others wait for asks for those.
"""

import logging
from dataclasses import asdict

from django.db import transaction

from accounts.actors import Actor, require_system
from portal.core.outages import outage_behind
from recommender.engine.daily import Daily, compare
from recommender.engine.daily.parts import Parts
from recommender.engine.data import Dataset
from recommender.engine.model import Settings
from recommender.engine.registry import FOR_FORECASTS, FOR_LISTS, FOR_RATINGS
from recommender.engine.training import counted, train
from recommender.models import Run
from recommender.selectors.clusters import describe_clusters
from recommender.selectors.columns import numbers
from recommender.selectors.model_files import cached_path, read_file
from recommender.selectors.runs import must_replace_live
from recommender.selectors.trained import Trained, read_trained
from recommender.services import runs
from recommender.services.gathering import DATA, gather_activity, gather_texts, gathered
from recommender.services.model_files import drop_file, drop_files, write_file
from recommender.services.preparing import (
    group_shard_bounds,
    prepare_group_lists,
    prepare_lists,
    shard_bounds,
)
from recommender.services.serving import live_models

logger = logging.getLogger(__name__)

GATHER, FIT, JUDGE, LISTS = Run.Stage
PART = f"{FIT} {FOR_LISTS} "  # and the name of one of its `Parts`
# So that workers finish together, the slowest model starts at once, beside the parts of `daily`. The quick ones
# are kept back, to be fitted while `daily` learns from its parts.
FIRST = ("interest-gru",)
AFTER_THE_PARTS = (FOR_LISTS, FOR_FORECASTS, FOR_RATINGS, "robust-mf", "rough-cf")


def run_step(*, actor: Actor, run_id: int, step: str) -> None:
    require_system(actor)
    run = Run.objects.filter(pk=run_id).first()
    if run is None or step not in run.steps:
        return
    runs.step_begun.send(Run, run=run)
    try:
        _finish(run, step, _work(actor, run, *step.split()))
    except Exception as error:
        if outage_behind(error):
            raise  # It passes, and the job is tried again.
        with transaction.atomic():
            runs.lock_runs()
            run.refresh_from_db()
            if step in run.steps:
                logger.exception("Step “%s” of %s failed", step, run)
                runs.end_run(run, Run.State.FAILED, f"{step}: {type(error).__name__}: {error}")
    if run.finished_at:
        runs.drop_old_files(actor=actor)
        if not run.has_files:  # it was stopped, and cleared away, while this step was still writing
            drop_files(run.key)


def _work(actor: Actor, run: Run, stage: str, *arguments: str) -> dict:
    """What the step adds to the run's report, and under "facts" what it corrects in those."""
    match stage, arguments:
        case Run.Stage.GATHER, ():
            return gather_activity(actor=actor, run=run)
        case Run.Stage.GATHER, (shard,):
            gather_texts(actor=actor, run=run, shard=int(shard))
        case Run.Stage.FIT, (name, part):
            write_file(run.key, f"{name}-{part}", Parts.of(*_counted(run)).fit(part))
        case Run.Stage.FIT, (name,) if name == FOR_LISTS:
            ahead = {part: read_file(run.key, f"{name}-{part}", dict) for part in run.report["parts"]}
            write_file(run.key, name, Daily.fit(*_counted(run), ahead=ahead))
        case Run.Stage.FIT, (name,):
            write_file(run.key, name, train(name, *gathered(run, text=False)))
        case Run.Stage.JUDGE, ():
            return _judge(run)
        case Run.Stage.LISTS, (first, last):
            for name in _working_files(run):  # this host's copies
                cached_path(run.key, name).unlink(missing_ok=True)
            prepare_lists(actor=actor, first_id=int(first), last_id=int(last))
        case Run.Stage.LISTS, ("groups", first, last):
            prepare_group_lists(actor=actor, first_id=int(first), last_id=int(last))
    return {}


@transaction.atomic
def _finish(run: Run, step: str, report: dict) -> None:
    runs.lock_runs()
    run.refresh_from_db()
    if step not in run.steps:
        return
    run.steps.remove(step)
    run.facts |= report.pop("facts", {})
    run.report |= report
    if step == JUDGE:
        comparison = report["comparison"]
        if run.is_forced or must_replace_live(run) or not comparison or comparison["no_worse"]:
            runs.publish(run)
        else:
            run.state = Run.State.REFUSED
        transaction.on_commit(lambda: _drop_working_files(run), robust=True)
    runs.owe_steps(run, _unblocked(run, step))


def _unblocked(run: Run, finished: str) -> list[str]:
    """The steps that waited for this one, if it was the last that they waited for."""
    first, later = ([f"{FIT} {name}" for name in names] for names in (FIRST, AFTER_THE_PARTS))
    if finished.startswith(PART):
        return [] if any(step.startswith(PART) for step in run.steps) else later
    if run.steps:
        return []
    if finished.startswith(GATHER):
        return first + ([PART + name for name in run.report["parts"]] or later)
    if finished.startswith(FIT):
        return [JUDGE]
    if finished != JUDGE or not run.prepares_lists:
        return []
    students = [f"{LISTS} {low} {high}" for low, high in shard_bounds()]
    return students + [f"{LISTS} groups {low} {high}" for low, high in group_shard_bounds()]


def _counted(run: Run) -> tuple[Dataset, Settings]:
    data, settings = gathered(run, text=True)
    return counted(data, settings), settings


def _judge(run: Run) -> dict:
    new, (data, _) = read_trained(run.key), _counted(run)
    report, live = new.daily.report, live_models()
    return {
        "figures": report.figures and asdict(report.figures),
        "visits": len(report.held_out),
        "signals": [asdict(contribution) for contribution in report.contributions],
        "comparison": live and _comparison(new, live, data),
        "clusters": describe_clusters(new.rough, data),
    }


def _comparison(new: Trained, live: Trained, data: Dataset) -> dict:
    users = numbers(live.numbering.users, new.numbering.users)
    resources = numbers(live.numbering.resources, new.numbering.resources)
    return asdict(compare(new.daily, live.daily, data, users, resources))


def _working_files(run: Run) -> list[str]:
    return [DATA, *(f"{FOR_LISTS}-{part}" for part in run.report["parts"])]


def _drop_working_files(run: Run) -> None:
    for name in _working_files(run):
        drop_file(run.key, name)
