"""Makes a copy of the campus stand as it does just after the nightly run, however long ago it was built."""

from django.utils import timezone

from benchmarks.campus.steps import Work
from recommender.models import Run, Screening


def begin_the_day(work: Work) -> None:
    """Or `serve` would start training by itself in the middle of a measurement."""
    now = timezone.now()
    Run.objects.update(started_at=now, finished_at=now)
    Screening.objects.update(time=now)
