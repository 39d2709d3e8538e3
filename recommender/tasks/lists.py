from datetime import datetime, timedelta
from typing import Any

from django.dispatch import receiver

from accounts.actors import SYSTEM
from accounts.models import User
from portal.core.jobs import job
from recommender.services.impressions import forget_old_impressions, record_outcome
from resources.models import Action, Resource
from resources.signals import action_recorded, activity_expired


@receiver(action_recorded)
def credit_shelves(user: User, resource: Resource, action: Action, **kwargs: Any) -> None:
    record_outcome(actor=user, resource=resource, action=action)


@receiver(activity_expired)
def forget_impressions(before: datetime, **kwargs: Any) -> None:
    forget_old_impressions(actor=SYSTEM, before=before)


@job(every=timedelta(hours=6))
def prune_impressions() -> None:
    forget_old_impressions(actor=SYSTEM)


@job(every=timedelta(seconds=20))
def match_goals() -> None:
    from recommender.services.goal_news import announce_goal_matches

    announce_goal_matches(actor=SYSTEM)
