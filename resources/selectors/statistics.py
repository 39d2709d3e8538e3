"""Views, completions and ratings over time, for teachers. Only totals leave this module."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta

from django.db.models import Sum
from django.utils import timezone

from accounts.actors import Actor, require_system, signed_in
from accounts.models import Course, User
from accounts.selectors.courses import get_run_course
from resources.models import KeptStatistics, Placement, Resource, ResourceQuerySet
from resources.selectors.counting import Counts, Period, Totals, count_activity
from resources.selectors.outline import course_resources
from resources.selectors.resources import get_editable

# In a smaller class, the totals of what only it may see would say what one student did.
SMALLEST_CLASS = 5
# Where the resources' learners add up to this many, a job counts ahead. Without a worker, pages count again.
LARGE_FROM = 4000
COUNTED_EVERY = timedelta(minutes=30)
KEPT_FOR = timedelta(hours=2)


@dataclass
class Step(Totals):
    start: date = field(kw_only=True)


@dataclass
class Line(Totals):
    id: int = field(kw_only=True)
    title: str = field(kw_only=True)


@dataclass(frozen=True)
class Statistics:
    period: Period
    step: str  # "day", "week", "month" or "year"
    total: Totals  # for all time, this includes what was imported without a time
    over_time: list[Step]
    by_resource: list[Line]  # most viewed first
    is_withheld: bool = False
    counted_at: datetime | None = None  # if that was not just now


@dataclass(frozen=True)
class Scope:
    """What some statistics are about."""

    name: str
    resources: ResourceQuerySet


def resource_statistics(actor: Actor, resource_id: int, period: Period) -> Statistics:
    resource = get_editable(actor, resource_id)
    counts = count_activity(Resource.objects.filter(pk=resource.pk), period)
    return _statistics(period, counts, {resource.pk: resource.title})


def own_statistics(actor: Actor, period: Period) -> Statistics:
    return _kept_or_counted(_of_teacher(signed_in(actor)), period)


def course_statistics(actor: Actor, course_id: int, period: Period) -> Statistics:
    """What everyone did with its resources.

    A teacher can enrol anyone, so the class's own totals, before and after, would give one student's history.
    """
    course = get_run_course(actor, course_id)
    if _is_small(course):
        return Statistics(period, "", Totals(), [], [], is_withheld=True)
    scope = _of_course(course)
    return _kept_or_counted(replace(scope, resources=scope.resources.openable_by(actor)), period)


def large_scopes(actor: Actor) -> Iterator[Scope]:
    require_system(actor)
    owned = Resource.objects.values("owner").annotate(learners=Sum("learner_count"))
    placed = Placement.objects.values("section__course").annotate(learners=Sum("resource__learner_count"))
    yield from map(
        _of_teacher, User.objects.filter(pk__in=owned.filter(learners__gte=LARGE_FROM).values("owner"))
    )
    courses = Course.objects.filter(pk__in=placed.filter(learners__gte=LARGE_FROM).values("section__course"))
    yield from (_of_course(course) for course in courses if not _is_small(course))


def _of_teacher(user: User) -> Scope:
    return Scope(f"user {user.pk}", Resource.objects.edited_by(user).filter(trashed_at=None))


def _of_course(course: Course) -> Scope:
    return Scope(f"course {course.pk}", course_resources(course).filter(trashed_at=None))


def _is_small(course: Course) -> bool:
    students = course.enrolments.filter(is_teacher=False, user__is_discounted=False).values("user")
    return len(students[:SMALLEST_CLASS]) < SMALLEST_CLASS


def _kept_or_counted(scope: Scope, period: Period) -> Statistics:
    titles = dict(scope.resources.values_list("pk", "title"))
    recent = KeptStatistics.objects.filter(
        about=scope.name, period=period, counted_at__gt=timezone.now() - KEPT_FOR
    )
    # What was kept may count a resource that has since gone, or that this teacher may not open.
    if (kept := recent.first()) and (
        counts := Counts.from_json(kept.figures)
    ).by_resource.keys() <= titles.keys():
        return _statistics(period, counts, titles, kept.counted_at)
    return _statistics(period, count_activity(scope.resources, period), titles)


def _statistics(
    period: Period, counts: Counts, titles: dict[int, str], counted_at: datetime | None = None
) -> Statistics:
    unused = Totals()
    lines = [
        Line(**vars(counts.by_resource.get(pk, unused)), id=pk, title=title) for pk, title in titles.items()
    ]
    return Statistics(
        period,
        counts.step,
        Totals(**{name: sum(getattr(line, name) for line in lines) for name in vars(unused)}),
        [Step(**vars(totals), start=start) for start, totals in counts.over_time.items()],
        sorted(lines, key=lambda line: (-line.views, line.id)),
        counted_at=counted_at,
    )
