from datetime import timedelta
from pathlib import Path
from typing import Any

from django.dispatch import receiver
from django.template.loader import get_template

from accounts.actors import SYSTEM
from portal.core.jobs import TRAINING, job
from portal.core.signals import web_starting
from portal.imports import tasks  # noqa: F401 (declares its jobs)
from resources.services.retention import forget_old_activity

# What a student's first pages are made of. All the templates would add a second to each start.
FIRST_TEMPLATES = (
    *("document", "base", "macros", "resources/macros", "recommender/macros", "groups/macros"),
    *("recommender/base", "recommender/home", "resources/library", "resources/detail"),
    *("search/frame", "search/results"),
)


@receiver(web_starting)
def compile_templates(**kwargs: Any) -> None:
    for name in FIRST_TEMPLATES:
        get_template(f"{name}.html")


@job(queue=TRAINING, every=timedelta(hours=12))
def apply_retention() -> None:
    forget_old_activity(actor=SYSTEM)


@job(queue=TRAINING)
def finish_import(path: str, rating_scale: list[float] | None, mark: int) -> None:
    from portal.folder import importing

    scale = (rating_scale[0], rating_scale[1]) if rating_scale else None
    importing.finish_import(actor=SYSTEM, path=Path(path), rating_scale=scale, mark=mark)
