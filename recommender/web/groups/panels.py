"""What other pages show of assignments and study groups."""

from typing import Any

from accounts.actors import Actor, active_user
from accounts.models import Course, StudyGroup
from accounts.selectors.groups import own_groups
from resources.models import Assignment, Resource
from resources.selectors import assignments

LATEST_SHOWN = 5


def due_work(actor: Actor, **narrowed: Any) -> list[assignments.Work]:
    return assignments.due_work(actor, **narrowed) if active_user(actor) else []


def assignments_holding(actor: Actor, resource: Resource) -> list[Assignment]:
    return assignments.assignments_holding(actor, resource) if active_user(actor) else []


def assignments_set(actor: Actor, audience: Course | StudyGroup) -> list[assignments.Work]:
    return assignments.with_titles(actor, assignments.assignments_run_by(actor, audience)[:LATEST_SHOWN])


def groups_of(actor: Actor) -> list[StudyGroup]:
    return list(own_groups(actor)) if active_user(actor) else []
