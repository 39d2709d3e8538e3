"""Picks that need no model: for a portal's first minute, and for uploads of a moment ago."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from recommender.models import GoalMatch, Preferences, Run
from recommender.selectors.reasons import Pick, Why
from recommender.selectors.situations import Situation
from resources.models import Placement, Resource, ResourceQuerySet, Share, ShelfEntry
from resources.selectors.subjects import subject_tree

NEW_FOR = timedelta(days=7)
RECENT_RESOURCES = 20


def starter_picks(situation: Situation, length: int, without: Sequence[int]) -> list[Pick]:
    """From their courses, then from their subjects, then from everything: each by how many have studied it."""
    resources = _unseen(situation).exclude(pk__in=without).order_by("-learner_count", "-pk")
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
    since, released_after = timezone.now() - NEW_FOR, datetime.fromtimestamp(after[1], UTC)
    newest = Resource.objects.order_by("-pk").values("pk")[: Run.MOST_UPLOADS]
    added = Resource.objects.filter(pk__in=newest, created_at__gt=since, revision__gt=after[0])
    released = Resource.objects.filter(release_at__range=(max(since, released_after), timezone.now()))
    fresh = dict(added.values_list("pk", "subject")) | dict(
        released.exclude(release_at=released_after).values_list("pk", "subject")
    )
    if not fresh:
        return []
    goals = dict(GoalMatch.objects.filter(goal__user=situation.user).values_list("resource", "goal__text"))
    courses, chosen = courses_holding(situation, list(fresh)), set(_chosen(situation))
    latest = _remembered(situation).order_by("-last_at")[:RECENT_RESOURCES]
    subjects = chosen.union(latest.values_list("resource__subject", flat=True))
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
    unseen = _unseen(situation).filter(pk__in=list(reasons)).order_by("-pk")
    return [(pk, [reasons[pk]]) for pk in unseen.values_list("pk", flat=True)[:length]]


def courses_holding(situation: Situation, among: list[int] | None = None) -> dict[int, int]:
    """For each resource that is placed in or shared with any of the student's courses, one such course."""
    found: dict[int, int] = {}
    for table, course in ((Share, "course"), (Placement, "section__course")) if situation.courses else ():
        rows = table._default_manager.filter(**{f"{course}__in": list(situation.courses)})
        found.update(
            (rows if among is None else rows.filter(resource__in=among)).values_list("resource", course)
        )
    return found


def unfinished(situation: Situation, length: int) -> list[int]:
    """What they opened or planned and have not completed, the latest first."""
    entries = _remembered(situation).filter(Q(opened=True) | Q(planned=True), completed=False)
    entries = entries.exclude(resource__in=list(situation.dismissed)).order_by("-last_at", "-pk")
    return list(entries.values_list("resource", flat=True)[:length])


def _remembered(situation: Situation) -> QuerySet[ShelfEntry]:
    entries, reset_at = ShelfEntry.objects.filter(user=situation.user), situation.preferences.reset_at
    return entries.filter(last_at__gt=reset_at) if reset_at else entries.exclude(last_at=None)


def _unseen(situation: Situation) -> ResourceQuerySet:
    user = situation.user
    return (
        Resource.objects.visible_to(user)
        .filter(~Exists(ShelfEntry.objects.filter(user=user, resource=OuterRef("pk"))))
        .exclude(pk__in=list(situation.dismissed))
        .exclude(pk__in=Resource.objects.edited_by(user))
    )


def _chosen(situation: Situation) -> list[int]:
    rows = Preferences.subjects.through.objects.filter(preferences=situation.user.pk)
    if not (chosen := list(rows.values_list("subject", flat=True))):
        return []
    tree = subject_tree()
    return [below for subject in chosen for below in tree.branch(subject)]
