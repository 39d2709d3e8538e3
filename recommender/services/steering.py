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
from resources.models import Subject
from resources.selectors.resources import get_resource

MOST_GOALS = 10
CHANGES_A_MINUTE = 120


@transaction.atomic
def choose_subjects(*, actor: Actor, subject_ids: Iterable[int]) -> None:
    """These replace the ones chosen before."""
    wanted = set(subject_ids)
    if Subject.objects.filter(pk__in=wanted).count() != len(wanted):
        raise Invalid(_("One of these subjects does not exist."), field="subjects")
    chosen = Preferences.subjects.through.objects.filter(preferences=signed_in(actor).pk)
    if wanted != set(chosen.values_list("subject", flat=True)):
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
def set_personalisation(*, actor: Actor, on: bool) -> None:
    if on == Preferences.objects.filter(user=signed_in(actor), is_personalised=False).exists():
        _change(actor, is_personalised=on)


@transaction.atomic
def reset_history(*, actor: Actor, on: bool = True) -> None:
    """Start afresh: nothing done so far shapes their lists. Nothing is deleted, so `on=False` takes it back."""
    _change(actor, reset_at=timezone.now() if on else None)


def _change(actor: Actor, **values: object) -> Preferences:
    """Moves `changed_at`, and so has all their lists chosen again."""
    user = signed_in(actor)
    limit_rate("steering", user.pk, most=CHANGES_A_MINUTE)
    return Preferences.objects.update_or_create(user=user, defaults=values | {"changed_at": timezone.now()})[
        0
    ]
