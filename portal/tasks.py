from datetime import timedelta
from pathlib import Path

from accounts.actors import SYSTEM
from portal.core.jobs import TRAINING, job
from portal.imports import tasks  # noqa: F401 (declares its jobs)
from resources.services.retention import forget_old_activity


@job(queue=TRAINING, every=timedelta(hours=12))
def apply_retention() -> None:
    forget_old_activity(actor=SYSTEM)


@job(queue=TRAINING)
def finish_import(path: str, rating_scale: list[float] | None, mark: int) -> None:
    from portal.folder import importing

    scale = (rating_scale[0], rating_scale[1]) if rating_scale else None
    importing.finish_import(actor=SYSTEM, path=Path(path), rating_scale=scale, mark=mark)
