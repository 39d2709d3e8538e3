"""Picks that need no model: for a portal's first minute, and for uploads of a moment ago."""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import User
from portal.core.prepared import now, prepared
from recommender.models import GoalMatch, Run
from recommender.selectors.courses import resources_of
from recommender.selectors.reasons import Pick, Why
from recommender.selectors.situations import Situation
from recommender.selectors.steering import chosen_branches
from resources.models import Resource, ResourceQuerySet, ShelfEntry

NEW_FOR = timedelta(days=7)
RECENT_RESOURCES = 20


def starter_picks(situation: Situation, length: int, without: Sequence[int]) -> list[Pick]:
    """From their courses, then from their subjects, then from everything: each by how many have studied it."""
    resources = unseen(situation.user, [*situation.dismissed, *without]).order_by("-learner_count", "-pk")
    found: dict[int, list] = {}
    if situation.preferences.is_personalised:
        courses, ids = courses_holding(situation), resources.values_list("pk", flat=True)
        found = {pk: [[Why.COURSE, courses[pk]]] for pk in ids.filter(pk__in=list(courses))[:length]}
        for pk in ids.filter(subject__in=_chosen(situation))[:length]:
            found.setdefault(pk, [[Why.CHOSEN, None]])
    for pk, learners in resources.values_list("pk", "learner_count")[:length]:
        found.setdefault(pk, [[Why.POPULAR, None]] if learners else [])
    return list(found.items())[:length]


def new_picks(situation: Situation, length: int, *, after: Sequence[float] = (-1, 0)) -> list[Pick]:
    """This week's uploads that fit a goal, a course, a chosen subject or one studied lately. Newest first.

    `after` is an earlier `Situation.library`, to get only what has changed or been released since.
    """
    since, (revision, released_after) = timezone.now() - NEW_FOR, after
    added = _latest_uploads(settings.HOME, *situation.library)
    fresh = {pk: subject for pk, subject, time, changed in added if changed > revision and time > since}
    if situation.library[1] > max(since.timestamp(), released_after):
        fresh.update(iter(_released(max(since, datetime.fromtimestamp(released_after, UTC)))))
    if not fresh:
        return []
    goals = dict(iter(_goal_matches(situation.user)))
    courses, chosen = courses_holding(situation, fresh), set(_chosen(situation))
    subjects = chosen.union(_latest_subjects(situation.user, situation.preferences.reset_at))
    reasons: dict[int, list] = {}
    for pk, subject in fresh.items():
        if pk in goals:
            reasons[pk] = [Why.GOAL, goals[pk]]
        elif pk in courses:
            reasons[pk] = [Why.COURSE, courses[pk]]
        elif subject and subject in subjects:
            reasons[pk] = [Why.CHOSEN if subject in chosen else Why.SUBJECT, None]
    if not reasons:
        return []
    offered = _unseen_among(situation.user, list(situation.dismissed), list(reasons))
    return [(pk, [reasons[pk]]) for pk in offered[:length]]


def courses_holding(situation: Situation, among: Collection[int] | None = None) -> dict[int, int]:
    """For each resource that is placed in or shared with any of the student's courses, one such course."""
    return {
        pk: course
        for course, held in resources_of(sorted(situation.courses)).items()
        for pk in (held if among is None else held.intersection(among))
    }


def unfinished(situation: Situation, length: int) -> list[int]:
    """What they opened or planned and have not completed, the latest first."""
    return _unfinished(situation.user, situation.preferences.reset_at, list(situation.dismissed))[:length]


@lru_cache(maxsize=1)
def _latest_uploads(home: Path, *library: float) -> list[tuple]:
    """The same for all students, until the library changes."""
    return _newest()[: Run.MOST_UPLOADS]


@prepared
def _newest() -> QuerySet:
    return Resource.objects.order_by("-pk").values_list("pk", "subject", "created_at", "revision")


@prepared
def _released(since: datetime) -> QuerySet:
    return Resource.objects.filter(release_at__gt=since, release_at__lte=now()).values_list("pk", "subject")


@prepared
def _goal_matches(user: User) -> QuerySet:
    return GoalMatch.objects.filter(goal__user=user).values_list("resource", "goal__text")


@prepared
def _latest_subjects(user: User, reset_at: datetime | None) -> QuerySet:
    latest = _remembered(user, reset_at).order_by("-last_at")[:RECENT_RESOURCES]
    return Resource.objects.filter(pk__in=latest.values("resource")).values_list("subject", flat=True)


@prepared
def _unfinished(user: User, reset_at: datetime | None, dismissed: list[int]) -> QuerySet:
    entries = _remembered(user, reset_at).filter(Q(opened=True) | Q(planned=True), completed=False)
    return (
        entries.exclude(resource__in=dismissed).order_by("-last_at", "-pk").values_list("resource", flat=True)
    )


def _remembered(user: User, reset_at: datetime | None) -> QuerySet[ShelfEntry]:
    entries = ShelfEntry.objects.filter(user=user)
    return entries.filter(last_at__gt=reset_at) if reset_at else entries.exclude(last_at=None)


@prepared
def _unseen_among(user: User, dismissed: list[int], ids: list[int]) -> QuerySet:
    return unseen(user, dismissed).filter(pk__in=ids).order_by("-pk").values_list("pk", flat=True)


def unseen(user: User, dismissed: Iterable[int]) -> ResourceQuerySet:
    """What may be recommended to them."""
    return (
        Resource.objects.visible_to(user)
        .filter(~Exists(ShelfEntry.objects.filter(user=user, resource=OuterRef("pk"))))
        .exclude(pk__in=dismissed)
        .exclude(pk__in=Resource.objects.edited_by(user))
    )


def _chosen(situation: Situation) -> list[int]:
    return [subject for _user, subject in chosen_branches([situation.user.pk])]
