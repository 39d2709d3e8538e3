"""Comparing all the methods on the portal's own data, in a worker."""

from collections.abc import Iterator
from dataclasses import asdict

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, require, require_system
from accounts.models import Permission
from portal.core import jobs
from portal.core.errors import Conflict
from recommender.models import Evaluation
from recommender.selectors.runs import EVALUATION_JOB, evaluation_under_way
from recommender.services.runs import lock_runs


@transaction.atomic
def start_evaluation(*, actor: Actor) -> Evaluation:
    require(actor, Permission.MANAGE_PORTAL)
    lock_runs()
    if evaluation_under_way(actor):
        raise Conflict(_("A comparison is already under way. Wait for it to finish."))
    Evaluation.objects.filter(report={}).delete()
    evaluation = Evaluation.objects.create()
    jobs.enqueue(EVALUATION_JOB, evaluation_id=evaluation.pk)
    return evaluation


def run_evaluation(*, actor: Actor, evaluation_id: int) -> None:
    """One that finds nothing to test on ends without a report."""
    # Here, since every command loads this module.
    from recommender.engine.evaluation import evaluate
    from recommender.engine.model import EngineError
    from recommender.selectors.dataset import portal_dataset

    require_system(actor)
    row = Evaluation.objects.filter(pk=evaluation_id)

    def counted(names: list[str]) -> Iterator[str]:
        for done, name in enumerate(names):
            row.update(progress=done / len(names))
            yield name

    own = portal_dataset(actor)
    try:
        report = asdict(evaluate(own.data, settings=own.settings, progress=counted))
    except EngineError:
        report = {}
    row.update(report=report, finished_at=timezone.now())
    if report:
        Evaluation.objects.filter(pk__lt=evaluation_id).delete()
