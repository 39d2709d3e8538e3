"""The moderators' queue of rings, and what each ring did."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from math import ceil

from django.db.models import Avg, Count, Exists, OuterRef, Prefetch, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, require
from accounts.models import Permission
from portal.core.errors import NotFound
from recommender.models import Ring, RingMember, RingTarget, Screening
from resources.models import Action, Event, Rating, Resource

CHART_MARGIN = timedelta(days=21)
CHART_POINTS = 60


@dataclass(frozen=True)
class Effect:
    """The mean stars of one target, None where there are none."""

    target: RingTarget
    with_ring: float | None
    without_ring: float | None


@dataclass(frozen=True)
class Timeline:
    """How often the targets were pushed in the ring's way, in spans of `step` days."""

    step: int
    days: list[date]
    by_ring: list[int]
    by_others: list[int]


def rings(actor: Actor, state: str | None = None) -> QuerySet[Ring]:
    """Each has its `size`, and each of its targets says whether the actor `may_open` the resource."""
    require(actor, Permission.MODERATE)
    openable = Resource.objects.openable_by(actor).filter(pk=OuterRef("resource"))
    targets = RingTarget.objects.select_related("resource").annotate(may_open=Exists(openable))
    found = Ring.objects.filter(state=state) if state else Ring.objects.all()
    return (
        found.annotate(size=Count("members"))
        .select_related("decided_by")
        .prefetch_related(Prefetch("targets", targets))
        .order_by("-decided_at", "-suspicion", "-pk")
    )


def get_ring(actor: Actor, ring_id: int) -> Ring:
    if ring := rings(actor).filter(pk=ring_id).first():
        return ring
    raise NotFound(_("There is no such ring. A later check may have found these accounts unremarkable."))


def ring_members(ring: Ring) -> QuerySet[RingMember]:
    """Each with how many resources the account has `touched` in all."""
    members = ring.members.select_related("user").annotate(touched=Count("user__shelf"))
    return members.order_by("user__joined_at", "user")


def last_screening(actor: Actor) -> Screening | None:
    require(actor, Permission.MODERATE)
    return Screening.objects.first()


def decided_accounts() -> tuple[set[int], dict[int, datetime]]:
    """The ids of those that moderators confirmed as fake, and of those that they cleared, with the time."""
    confirmed = _ids(Q(ring__state=Ring.State.CONFIRMED, is_cleared=False))
    decided = RingMember.objects.exclude(ring__state=Ring.State.OPEN).values_list("user", "ring__decided_at")
    return confirmed, {user: time for user, time in decided if time and user not in confirmed}


def accounts_to_discount() -> set[int]:
    suspected = Q(ring__state=Ring.State.OPEN, ring__is_suspected=True)
    return _ids((suspected | Q(ring__state=Ring.State.CONFIRMED)) & Q(is_cleared=False))


def effects(ring: Ring) -> list[Effect]:
    targets, in_ring = list(ring.targets.all()), Q(user__in=ring.members.values("user"))
    ratings = Rating.objects.filter(in_ring | Q(user__is_discounted=False))
    rows = ratings.filter(resource__in=[target.resource_id for target in targets]).values_list("resource")
    means = {pk: both for pk, *both in rows.annotate(all=Avg("stars"), others=Avg("stars", filter=~in_ring))}
    return [Effect(target, *means.get(target.resource_id, (None, None))) for target in targets]


def timeline(ring: Ring) -> Timeline | None:
    targets = list(ring.targets.all())
    if not (ring.began_at and ring.ended_at and targets):
        return None
    since, until = ring.began_at - CHART_MARGIN, min(ring.ended_at + CHART_MARGIN, timezone.now())
    first = timezone.localdate(since)
    length = (timezone.localdate(max(until, ring.ended_at)) - first).days + 1
    step = ceil(length / CHART_POINTS)
    members, counts = set(ring.members.values_list("user", flat=True)), Counter[tuple[bool, int]]()
    for user, time in _acts(targets, since):
        counts[user in members, (timezone.localdate(time) - first).days // step] += 1
    spans = range(ceil(length / step))
    return Timeline(
        step,
        [first + timedelta(days=span * step) for span in spans],
        [counts[True, span] for span in spans],
        [counts[False, span] for span in spans],
    )


def _acts(targets: list[RingTarget], since: datetime) -> Iterable[tuple[int, datetime]]:
    """All the targets of one ring are pushed in the same way."""
    rows: QuerySet = Rating.objects.all()
    if targets[0].push == RingTarget.Push.VIEWS:
        rows = Event.objects.filter(action=Action.VIEW)
    elif targets[0].push == RingTarget.Push.FAVOURITES:
        rows = Event.objects.exclude(action=Action.VIEW)
    resources = [target.resource_id for target in targets]
    return rows.filter(resource__in=resources, time__gte=since).values_list("user", "time")


def _ids(which: Q) -> set[int]:
    return set(RingMember.objects.filter(which).values_list("user", flat=True))
