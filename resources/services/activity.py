"""What students do with resources: open, favourite, plan, complete and rate."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, active_user, signed_in
from accounts.models import User
from portal.core.errors import Forbidden
from portal.core.outages import in_passing
from portal.core.rates import limit_rate
from portal.core.validation import validate
from resources.models import Action, Event, Rating, Resource, ShelfEntry
from resources.selectors.cards import with_entries
from resources.selectors.ratings import own_rating
from resources.selectors.resources import get_resource, may_rate
from resources.services.totals import refresh_totals
from resources.signals import action_recorded

# Reloading a page, or downloading what one has just opened, is the same visit.
ONE_VISIT = timedelta(minutes=30)
ACTIONS_A_MINUTE = 120
MARKS = {"favourite": Action.FAVOURITE, "planned": Action.PLAN, "completed": Action.COMPLETE}


def record_view(*, actor: Actor, resource: Resource) -> None:
    """For a resource that `get_resource` has let the actor open. Visitors' and the owner's views do not count."""
    user = active_user(actor)
    if user is None or user.pk == resource.owner_id:
        return
    known = resource.entry or with_entries(user, [resource])[0].entry
    seen_lately = known and known.opened and known.last_at and known.last_at > timezone.now() - ONE_VISIT
    if known and seen_lately and known.seen_version == resource.live_version:
        return
    with in_passing():
        _touch(user, resource, opened=True, seen_version=resource.live_version)
        _record(user, resource, Action.VIEW)


@transaction.atomic
def mark_resource(*, actor: Actor, resource_id: int, mark: str, on: bool) -> Resource:
    """Set or clear one of MARKS. Clearing takes the action back, so that toggling adds up to nothing."""
    user, resource = _acting_on(actor, resource_id)
    if not on and resource.entry is None:
        return resource
    entry = resource.entry = _touch(user, resource)
    if getattr(entry, mark) != on:
        setattr(entry, mark, on)
        if on:
            entry.planned &= mark != "completed"
            _record(user, resource, MARKS[mark])
        else:
            user.events.filter(resource=resource, action=MARKS[mark]).delete()
        entry.save(update_fields=MARKS)
        if not on:
            _drop_if_untouched(entry)
    return resource


@transaction.atomic
def rate_resource(*, actor: Actor, resource_id: int, stars: int, comment: str | None = None) -> Rating:
    """A later rating replaces the earlier one; without a `comment`, the earlier comment stays."""
    user, resource = _acting_on(actor, resource_id)
    if not may_rate(user, resource):
        raise Forbidden(_("You cannot rate a resource that you own or edit."))
    _touch(user, resource)
    rating = own_rating(user, resource) or Rating(user=user, resource=resource)
    rating.stars, rating.time = stars, timezone.now()
    if comment is not None:
        rating.comment = comment.strip()
    validate(rating, exclude=["user", "resource"])
    rating.save()
    refresh_totals([resource.pk])
    return rating


@transaction.atomic
def remove_rating(*, actor: Actor, resource_id: int) -> None:
    user, resource = _acting_on(actor, resource_id)
    user.ratings.filter(resource=resource).delete()
    if resource.entry:
        _drop_if_untouched(resource.entry)
    refresh_totals([resource.pk])


def _acting_on(actor: Actor, resource_id: int) -> tuple[User, Resource]:
    user = signed_in(actor)
    limit_rate("action", user.pk, most=ACTIONS_A_MINUTE)
    return user, with_entries(user, [get_resource(user, resource_id)])[0]


def _touch(user: User, resource: Resource, **changes: object) -> ShelfEntry:
    """The user's entry, changed and saved, and locked until the transaction ends."""
    now = timezone.now()
    changes["last_at"] = now
    entry, is_new = ShelfEntry.objects.update_or_create(
        user=user,
        resource=resource,
        defaults=changes,
        create_defaults={"first_at": now, "seen_version": resource.live_version} | changes,
    )
    if is_new and not user.is_discounted:
        Resource.objects.filter(pk=resource.pk).update(learner_count=F("learner_count") + 1)
    return entry


def _record(user: User, resource: Resource, action: Action) -> None:
    Event.objects.create(user=user, resource=resource, action=action, time=timezone.now())
    action_recorded.send(Event, user=user, resource=resource, action=action)


def _drop_if_untouched(entry: ShelfEntry) -> None:
    """A slip of the finger, taken back, must not keep a resource out of the daily list for good."""
    pair = {"user": entry.user_id, "resource": entry.resource_id}
    if not Event.objects.filter(**pair).exists() and not Rating.objects.filter(**pair).exists():
        # Its marks outlast the events that set them, once those have expired.
        ShelfEntry.objects.filter(**pair, opened=False, **dict.fromkeys(MARKS, False)).delete()
        refresh_totals([entry.resource_id])
