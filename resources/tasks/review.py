"""Keeping the review queue moving."""

from typing import Any

from django.dispatch import receiver

from accounts.actors import SYSTEM
from portal.core.jobs import job
from portal.core.signals import settings_changed
from resources.models import Version
from resources.services import review
from resources.signals import resources_changed


@job()
def call_reviewers() -> None:
    review.call_reviewers(actor=SYSTEM)


@job()
def publish_waiting() -> None:
    review.publish_waiting(actor=SYSTEM)


@receiver(resources_changed)
def _something_may_wait(resource_ids: list[int], **_: Any) -> None:
    # An import announces more ids than a query can hold, and nothing that it brings waits.
    if Version.objects.filter(state=Version.State.PENDING, resource__in=resource_ids[:1000]).exists():
        call_reviewers.enqueue()


@receiver(settings_changed)
def _review_may_be_off(**_: Any) -> None:
    publish_waiting.enqueue()
