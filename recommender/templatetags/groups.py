"""What other pages show of assignments and study groups. The includes in templates/groups/ call these."""

from typing import Any

from django import template
from django.db.models import QuerySet

from accounts.actors import Actor, active_user, can
from accounts.models import Course, Permission, StudyGroup
from accounts.selectors.groups import own_groups
from resources.models import Assignment, Resource
from resources.selectors import assignments

register = template.Library()

LATEST_SHOWN = 5


@register.simple_tag
def due_work(actor: Actor, **narrowed: Any) -> list[assignments.Work]:
    return assignments.due_work(actor, **narrowed) if active_user(actor) else []


@register.simple_tag
def assignments_holding(actor: Actor, resource: Resource) -> list[Assignment]:
    return assignments.assignments_holding(actor, resource) if active_user(actor) else []


@register.simple_tag
def assignments_set(actor: Actor, audience: Course | StudyGroup) -> list[assignments.Work]:
    kind = "course" if isinstance(audience, Course) else "group"
    latest: QuerySet[Assignment] = assignments.assignments_run_by(actor).filter(**{kind: audience})
    return assignments.with_resources(actor, latest[:LATEST_SHOWN])


@register.simple_tag
def groups_of(actor: Actor) -> list[StudyGroup]:
    return list(own_groups(actor)) if active_user(actor) else []


@register.filter
def teaches(actor: Actor) -> bool:
    return can(actor, Permission.TEACH)
