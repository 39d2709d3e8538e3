"""Picks that need no model: for a portal's first minute, and for uploads of a moment ago."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from recommender.models import GoalMatch, Preferences, Run
from recommender.selectors.reasons import Pick, Why
from recommender.selectors.situations import Situation
from resources.models import Placement, Resource, ResourceQuerySet, Share, ShelfEntry
from resources.selectors.subjects import SubjectTree

NEW_FOR = timedelta(days=7)
RECENT_RESOURCES = 20


def starter_picks(situation: Situation, length: int, without: Sequence[int]) -> list[Pick]:
    """From their courses, then from their subjects, then from everything: each by how many have studied it."""
    resources = _unseen(situation).exclude(pk__in=without).order_by("-learner_count", "-pk")
    found: dict[int, list] = {}
    if situation.preferences.is_personalised:
        for pk, course in resources.filter(_in_courses(situation)).values_list("pk", _course(situation))[
            :length
        ]:
            found[pk] = [[Why.COURSE, course]]
        for pk in resources.filter(subject__in=_chosen(situation)).values_list("pk", flat=True)[:length]:
            found.setdefault(pk, [[Why.CHOSEN, None]])
    for pk, learners in resources.values_list("pk", "learner_count")[:length]:
        found.setdefault(pk, [[Why.POPULAR, None]] if learners else [])
    return list(found.items())[:length]


def new_picks(situation: Situation, length: int, *, after: Sequence[float] = (-1, 0)) -> list[Pick]:
    """This week's uploads that fit a goal, a course, a chosen subject or one studied lately. Newest first.

    `after` is an earlier `Situation.library`, to get only what has changed or been released since.
    """
    user, since, chosen = situation.user, timezone.now() - NEW_FOR, _chosen(situation)
    newest = Resource.objects.order_by("-pk").values("pk")[: Run.MOST_UPLOADS]
    released = Resource.objects.filter(release_at__gt=since).values("pk")
    matches = GoalMatch.objects.filter(goal__user=user)
    recent = _remembered(situation).order_by("-last_at").values("resource__subject")[:RECENT_RESOURCES]
    fitting = _unseen(situation).filter(
        Q(pk__in=newest, created_at__gt=since) | Q(pk__in=released),
        _in_courses(situation)
        | Q(subject__in=chosen)
        | Q(subject__in=recent)
        | Q(pk__in=matches.values("resource")),
        Q(revision__gt=after[0]) | Q(release_at__gt=datetime.fromtimestamp(after[1], UTC)),
    )
    goal = Subquery(matches.filter(resource=OuterRef("pk")).values("goal__text")[:1])
    rows = fitting.order_by("-pk").values_list("pk", "subject", goal, _course(situation))[:length]
    picks: list[Pick] = []
    for pk, subject, text, course in rows:
        by_subject = [Why.CHOSEN if subject in chosen else Why.SUBJECT, None]
        picks.append((pk, [[Why.GOAL, text] if text else [Why.COURSE, course] if course else by_subject]))
    return picks


def courses_holding(situation: Situation, resource_ids: list[int]) -> dict[int, int]:
    return dict(Resource.objects.filter(pk__in=resource_ids).values_list("pk", _course(situation)))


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
    tree = SubjectTree()
    return [below for subject in chosen for below in tree.branch(subject)]


def _in_courses(situation: Situation) -> Q:
    courses = list(situation.courses)
    placed = Placement.objects.filter(section__course__in=courses).values("resource")
    return Q(pk__in=placed) | Q(pk__in=Share.objects.filter(course__in=courses).values("resource"))


def _course(situation: Situation) -> Coalesce:
    """One of the student's courses that holds the resource."""
    courses, resource = list(situation.courses), OuterRef("pk")
    placed = Placement.objects.filter(resource=resource, section__course__in=courses).values(
        "section__course"
    )
    shared = Share.objects.filter(resource=resource, course__in=courses).values("course")
    return Coalesce(Subquery(placed[:1]), Subquery(shared[:1]))
