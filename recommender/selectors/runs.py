"""Model runs, and whether it is time for another."""

from collections.abc import Collection
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, require, require_system
from accounts.models import Permission, Trust, User
from portal.core import counters
from portal.core.errors import NotFound
from portal.core.models import Job
from portal.core.prepared import prepared
from recommender.models import Comparisons, Evaluation, Run
from resources.models import Event, Rating, Resource

EVALUATION_JOB = "recommender.evaluate_methods"
ERASURES = "erasures"  # counts erased accounts, which the models must then forget
NIGHTLY_HOUR = 3
GROWTH = 0.1
LEAST_NEW = {"events": 20, "ratings": 10, "trust": 1, "resources": 1}
# A run is followed by a rest of this many times its own length, so that training never fills the day.
REST_FACTOR = 3
LEAST_REST = timedelta(seconds=30)
REST_AFTER_FAILURE = timedelta(minutes=10)


def runs(actor: Actor) -> QuerySet[Run]:
    require(actor, Permission.MANAGE_PORTAL)
    return Run.objects.select_related("started_by")


def get_run(actor: Actor, run_id: int) -> Run:
    if run := runs(actor).filter(pk=run_id).first():
        return run
    raise NotFound(_("There is no such run."))


def live_run(actor: Actor) -> Run | None:
    return runs(actor).filter(state=Run.State.LIVE).first()


def run_before_live(actor: Actor) -> Run | None:
    return runs(actor).filter(state=Run.State.RETIRED, has_files=True).order_by("-published_at").first()


def live_key() -> UUID | None:
    return _live_keys().first()


@prepared
def _live_keys() -> QuerySet[Run, UUID]:
    return Run.objects.filter(state=Run.State.LIVE).order_by().values_list("key", flat=True)


def evaluations(actor: Actor) -> QuerySet[Evaluation]:
    require(actor, Permission.MANAGE_PORTAL)
    return Evaluation.objects.all()


def evaluation_under_way(actor: Actor) -> Evaluation | None:
    """One whose job has given up is not."""
    is_owed = Job.objects.filter(name=EVALUATION_JOB, has_failed=False).exists()
    return evaluations(actor).filter(finished_at=None).first() if is_owed else None


def present_facts(actor: Actor) -> dict[str, object]:
    """How far the data has come. The newest id stands in for a count, which would read millions of rows."""
    require_system(actor)
    tables = {"events": Event, "ratings": Rating, "trust": Trust, "resources": Resource}
    return {
        name: table._default_manager.aggregate(n=Max("pk"))["n"] or 0 for name, table in tables.items()
    } | {
        "discounted": count_and_sum(User.objects.filter(is_discounted=True).values_list("pk", flat=True)),
        "erasures": counters.read(ERASURES),
        "comparisons": Comparisons.objects.values_list("values", flat=True).first(),
    }


def count_and_sum(ids: Collection[int]) -> list[int]:
    """Enough to tell that a set of accounts has changed."""
    return [len(ids), sum(ids)]


def must_replace_live(run: Run) -> bool:
    """However the two score: if none is live, or accounts have since been erased, discounted or cleared."""
    live = Run.objects.filter(state=Run.State.LIVE).first()
    return live is None or any(run.facts[name] != live.facts[name] for name in ("erasures", "discounted"))


def run_will_screen() -> bool:
    """Whether a run has yet to finish its first step, which screens the accounts."""
    return any(Run.Stage.GATHER in run.steps for run in Run.objects.filter(finished_at=None))


def is_stale(actor: Actor) -> bool:
    """Whether a run should start now. It is judged against the last attempt, whatever came of that."""
    facts, last, now = present_facts(actor), Run.objects.first(), timezone.now()
    if last is None or not facts["resources"]:
        return bool(facts["resources"])
    if last.finished_at is None:
        return False
    rested = now - last.finished_at
    if last.state == Run.State.FAILED:
        failures = Run.objects.filter(state=Run.State.FAILED, started_at__gt=now - timedelta(days=1)).count()
        return rested > REST_AFTER_FAILURE * failures**2
    if rested < LEAST_REST:
        return False
    if last.state == Run.State.DAMAGED or live_key() is None or last.started_at < _last_night(now):
        return True
    return rested > REST_FACTOR * (last.finished_at - last.started_at) and _has_moved_on(last.facts, facts)


def _last_night(now: datetime) -> datetime:
    night = timezone.localtime(now).replace(hour=NIGHTLY_HOUR, minute=0, second=0, microsecond=0)
    return night if night <= now else night - timedelta(days=1)


def _has_moved_on(then: dict, now: dict) -> bool:
    return (
        any(now[name] != then[name] for name in ("discounted", "erasures", "comparisons"))
        or any(now[name] - then[name] >= max(least, GROWTH * then[name]) for name, least in LEAST_NEW.items())
        or now["resources"] - then["resources"] >= Run.MOST_UPLOADS
    )
