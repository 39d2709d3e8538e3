"""How students steer their recommendations."""

from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, signed_in
from portal.core.errors import Invalid, NotFound
from portal.core.rates import limit_rate
from portal.core.validation import validate
from recommender.models import Dismissal, Goal, Preferences
from recommender.selectors.steering import chosen_subjects, preferences_of
from resources.models import Subject
from resources.selectors.resources import get_resource

MOST_GOALS = 10
CHANGES_A_MINUTE = 120


@transaction.atomic
def set_interests(
    *, actor: Actor, subjects: Iterable[int] | None = None, goal: str = "", personalised: bool | None = None
) -> None:
    """What is not given stays as it is. `subjects` replace those chosen before, and a `goal` is added."""
    if subjects is not None:
        _choose_subjects(actor, set(subjects))
    if goal.strip():
        add_goal(actor=actor, text=goal)
    if personalised is not None and personalised != preferences_of(actor).is_personalised:
        _change(actor, is_personalised=personalised)


def _choose_subjects(actor: Actor, wanted: set[int]) -> None:
    if Subject.objects.filter(pk__in=wanted).count() != len(wanted):
        raise Invalid(_("One of these subjects does not exist."), field="subjects")
    if wanted != set(chosen_subjects(actor).values_list("pk", flat=True)):
        _change(actor).subjects.set(wanted)


@transaction.atomic
def add_goal(*, actor: Actor, text: str) -> Goal:
    goal = Goal(user=signed_in(actor), text=" ".join(text.split()))
    validate(goal, exclude=["user"])
    if same := goal.user.goals.filter(text=goal.text).first():
        return same
    _change(actor)
    if goal.user.goals.count() >= MOST_GOALS:
        message = _("You can have %(count)d goals at a time. Remove one first.") % {"count": MOST_GOALS}
        raise Invalid(message, field="text")
    goal.save()
    return goal


@transaction.atomic
def remove_goal(*, actor: Actor, goal_id: int) -> Goal:
    if not (goal := signed_in(actor).goals.filter(pk=goal_id).first()):
        raise NotFound(_("You have no such goal."))
    _change(actor)
    goal.delete()
    return goal


@transaction.atomic
def dismiss(*, actor: Actor, resource_id: int, kind: str) -> Dismissal:
    user = signed_in(actor)
    limit_rate("steering", user.pk, most=CHANGES_A_MINUTE)
    if kind not in Dismissal.Kind.values:
        raise Invalid(_("Choose “Not interested” or “I know this”."), field="kind")
    resource, said = get_resource(user, resource_id), {"kind": kind, "time": timezone.now()}
    return Dismissal.objects.update_or_create(user=user, resource=resource, defaults=said)[0]


def undo_dismissal(*, actor: Actor, resource_id: int) -> None:
    signed_in(actor).dismissals.filter(resource=resource_id).delete()


@transaction.atomic
def reset_history(*, actor: Actor, on: bool = True) -> None:
    """Start afresh: nothing done so far shapes their lists. Nothing is deleted, so `on=False` takes it back."""
    _change(actor, reset_at=timezone.now() if on else None)


def _change(actor: Actor, **values: object) -> Preferences:
    """Moves `changed_at`, and so has all their lists chosen again."""
    user = signed_in(actor)
    limit_rate("steering", user.pk, most=CHANGES_A_MINUTE)
    values["changed_at"] = timezone.now()
    return Preferences.objects.update_or_create(user=user, defaults=values)[0]
