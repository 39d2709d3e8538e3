from datetime import timedelta
from typing import Any

from django.dispatch import receiver

from accounts.actors import SYSTEM
from accounts.signals import account_erased
from portal.core import counters
from portal.core.jobs import TRAINING, job
from recommender.selectors.runs import ERASURES
from recommender.services import evaluations
from recommender.services.runs import start_run_if_stale


@receiver(account_erased)
def make_models_stale(**kwargs: Any) -> None:
    counters.bump(ERASURES)


@job(every=timedelta(seconds=15))
def recompute_if_stale() -> None:
    start_run_if_stale(actor=SYSTEM)


@job(queue=TRAINING)
def run_step(run_id: int, step: str) -> None:
    from recommender.services import workflow

    workflow.run_step(actor=SYSTEM, run_id=run_id, step=step)


@job(queue=TRAINING)
def evaluate_methods(evaluation_id: int) -> None:
    evaluations.run_evaluation(actor=SYSTEM, evaluation_id=evaluation_id)
