"""A run, as stages of jobs: gather the data, fit each model, judge and publish, prepare each shard's lists.

The jobs of a stage may run on any number of workers, and whichever finishes last begins the next stage.
"""

import logging
from dataclasses import asdict

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import OperationalError, transaction

from accounts.actors import SYSTEM, Actor, require_system
from recommender.engine import storage
from recommender.engine.daily import compare
from recommender.engine.data import Dataset
from recommender.engine.model import Settings
from recommender.engine.registry import FOR_FORECASTS, FOR_LISTS, FOR_RATINGS
from recommender.engine.training import DISCOUNTED_FROM, train, without
from recommender.models import Run
from recommender.selectors.clusters import describe_clusters
from recommender.selectors.columns import numbers
from recommender.selectors.dataset import portal_dataset
from recommender.selectors.model_files import cached_path, read_file, storage_name
from recommender.selectors.runs import live_key, present_facts
from recommender.selectors.trained import NUMBERING, Trained, read_trained
from recommender.services import runs
from recommender.services.preparing import prepare_lists, shard_bounds
from recommender.services.screening import screen_accounts
from recommender.services.serving import live_models

logger = logging.getLogger(__name__)

DATA = "data"
GATHER, FIT, JUDGE, LISTS = Run.Stage
# The slowest first, so that several workers finish together.
SERVED = (FOR_LISTS, "interest-gru", FOR_FORECASTS, "rough-cf", FOR_RATINGS, "robust-mf")


def run_step(*, actor: Actor, run_id: int, step: str) -> None:
    require_system(actor)
    run = Run.objects.filter(pk=run_id).first()
    if run is None or step not in run.steps:
        return
    runs.step_begun.send(Run, run=run)
    try:
        _finish(run, step, _work(actor, run, *step.split()))
    except OperationalError:
        raise  # The database may come back, and the job is tried again.
    except Exception as error:
        with transaction.atomic():
            runs.lock_runs()
            run.refresh_from_db()
            if step in run.steps:
                logger.exception("Step “%s” of %s failed", step, run)
                runs.end_run(run, Run.State.FAILED, f"{step}: {type(error).__name__}: {error}")
    if run.finished_at:
        runs.drop_old_files(actor=actor)
        if not run.has_files:  # it was stopped, and cleared away, while this step was still writing
            runs.drop_files(run.key)


def _work(actor: Actor, run: Run, stage: str, *arguments: str) -> dict:
    """What the step adds to the run's report."""
    if stage == GATHER:
        return _gather(actor, run)
    if stage == JUDGE:
        return _judge(run)
    if stage == FIT:
        _write(run, arguments[0], train(arguments[0], *_gathered(run)))
    else:
        prepare_lists(actor=actor, first_id=int(arguments[0]), last_id=int(arguments[1]))
    return {}


@transaction.atomic
def _finish(run: Run, step: str, report: dict) -> None:
    runs.lock_runs()
    run.refresh_from_db()
    if step not in run.steps:
        return
    run.steps.remove(step)
    run.report |= report
    if run.steps:
        run.save()
    elif step == GATHER:
        # The screen has just marked accounts, which this run already heeds.
        run.facts["discounted"] = present_facts(SYSTEM)["discounted"]
        runs.owe_steps(run, [f"{FIT} {name}" for name in SERVED])
    elif step.startswith(FIT):
        runs.owe_steps(run, [JUDGE])
    elif step == JUDGE:
        if (
            run.is_forced
            or live_key() is None
            or not report["comparison"]
            or report["comparison"]["no_worse"]
        ):
            runs.publish(run)
        else:
            run.state = Run.State.REFUSED
        shards = shard_bounds() if run.prepares_lists else []
        runs.owe_steps(run, [f"{LISTS} {first} {last}" for first, last in shards])
        transaction.on_commit(lambda: _drop_data(run), robust=True)
    else:
        runs.owe_steps(run, [])


def _gather(actor: Actor, run: Run) -> dict:
    """Read the database once, so that every model is numbered alike."""
    screen_accounts(actor=actor)
    live = live_models()
    found = portal_dataset(actor, majors=live.numbering.majors if live else ())
    data = found.data
    _write(run, NUMBERING, asdict(found.numbering))
    _write(run, DATA, {"data": data, "settings": found.settings})
    sizes = {"users": data.n_users, "resources": data.n_resources, "discounted": int(found.discounted.sum())}
    return {"sizes": sizes | {name: len(getattr(data, name)) for name in ("events", "ratings", "trust")}}


def _gathered(run: Run) -> tuple[Dataset, Settings]:
    gathered = read_file(run.key, DATA, dict)
    return gathered["data"], gathered["settings"]


def _judge(run: Run) -> dict:
    new, (data, settings) = read_trained(run.key), _gathered(run)
    if settings.suspicion is not None:
        data = without(data, settings.suspicion >= DISCOUNTED_FROM)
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


def _write(run: Run, name: str, content: object) -> None:
    path, stored = cached_path(run.key, name), storage_name(run.key, name)
    storage.save(content, path)
    default_storage.delete(stored)  # from an attempt that was cut short
    with path.open("rb") as file:
        default_storage.save(stored, File(file))


def _drop_data(run: Run) -> None:
    default_storage.delete(storage_name(run.key, DATA))
    cached_path(run.key, DATA).unlink(missing_ok=True)
