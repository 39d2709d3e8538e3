"""Lists of resources: the library, a student's shelf, a teacher's own."""

from collections import Counter
from dataclasses import dataclass

from django.db import models
from django.db.models import Count, Exists, F, OuterRef, QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.actors import Actor, active_user, can, signed_in
from accounts.models import Permission, User
from resources.models import Placement, Rating, Resource, ResourceQuerySet, Subject
from resources.selectors.subjects import SubjectTree


class Sort(models.TextChoices):
    NEWEST = "newest", _("Newest")
    POPULAR = "popular", _("Most studied")
    RATING = "rating", _("Best rated")
    TITLE = "title", _("Title")


class Shelf(models.TextChoices):
    PLAN = "plan", _("Plan")
    FAVOURITES = "favourites", _("Favourites")
    COMPLETED = "completed", _("Completed")
    HISTORY = "history", _("History")


ORDERS = {
    Sort.NEWEST: ["-pk"],
    Sort.POPULAR: ["-learner_count", "-pk"],
    Sort.RATING: ["-rating_rank", "-pk"],
    Sort.TITLE: ["title", "pk"],
}
SHELF_MARKS = {Shelf.PLAN: "planned", Shelf.FAVOURITES: "favourite", Shelf.COMPLETED: "completed"}


@dataclass(frozen=True)
class Filters:
    subject: int | None = None  # with everything below it
    course: int | None = None
    teacher: int | None = None
    type: str = ""
    level: str = ""
    language: str = ""


def library(actor: Actor, filters: Filters, sort: str = Sort.NEWEST) -> ResourceQuerySet:
    resources = Resource.objects.visible_to(actor)
    if filters.subject:
        resources = resources.filter(subject__in=SubjectTree().branch(filters.subject))
    if filters.course:
        resources = resources.filter(
            pk__in=Placement.objects.filter(section__course=filters.course).values("resource")
        )
    exact = {
        "owner": filters.teacher,
        "type": filters.type,
        "level": filters.level,
        "language": filters.language,
    }
    return resources.filter(**{field: value for field, value in exact.items() if value}).order_by(
        *ORDERS[Sort(sort)]
    )


def subjects_with_counts(actor: Actor, tree: SubjectTree, under: int | None) -> list[tuple[Subject, int]]:
    """A node's children that hold something the actor may see, each with how much."""
    counts = Counter(dict(Resource.objects.visible_to(actor).values_list("subject").annotate(Count("pk"))))
    totals = [
        (subject, sum(counts[pk] for pk in tree.branch(subject.pk))) for subject in tree.children(under)
    ]
    return [(subject, total) for subject, total in totals if total]


def teachers(actor: Actor, matching: str = "") -> QuerySet[User]:
    """People who own something that the actor may see."""
    owners = User.objects.filter(Exists(Resource.objects.visible_to(actor).filter(owner=OuterRef("pk"))))
    return owners.filter(name__icontains=matching.strip()).order_by("name", "username")


def shelf_of(actor: Actor, shelf: str) -> ResourceQuerySet:
    """Most recently touched first."""
    mark = {f"entries__{SHELF_MARKS[Shelf(shelf)]}": True} if shelf != Shelf.HISTORY else {}
    resources = Resource.objects.visible_to(actor).filter(entries__user=signed_in(actor), **mark)
    return resources.order_by(F("entries__last_at").desc(nulls_last=True), "-entries__pk")


def own_resources(actor: Actor, matching: str = "") -> ResourceQuerySet:
    """Those the actor owns or co-edits, last changed first."""
    resources = Resource.objects.edited_by(actor).filter(trashed_at=None).order_by("-updated_at", "-pk")
    return resources.filter(title__icontains=matching.strip())


def trash_of(actor: Actor) -> ResourceQuerySet:
    trash = Resource.objects.filter(trashed_at__isnull=False).order_by("-trashed_at")
    if can(actor, Permission.MANAGE_RESOURCES):
        return trash
    return trash.filter(owner=user) if (user := active_user(actor)) else trash.none()


def reviews_of(actor: Actor, resource: Resource) -> QuerySet[Rating]:
    """Written reviews, newest first. They carry their authors' names, so visitors get none."""
    written = resource.ratings.filter(user__is_discounted=False, user__is_active=True).exclude(comment="")
    return written.select_related("user").order_by("-time", "-pk") if active_user(actor) else written.none()


def own_rating(actor: Actor, resource: Resource) -> Rating | None:
    user = active_user(actor)
    return resource.ratings.filter(user=user).first() if user else None


def controlled_resources(actor: Actor, matching: str) -> ResourceQuerySet:
    """Those whose sharing the actor decides, by a part of the title."""
    resources = (
        Resource.objects.openable_by(actor).filter(title__icontains=matching.strip()).order_by("title")
    )
    return resources if can(actor, Permission.MANAGE_RESOURCES) else resources.filter(owner=signed_in(actor))
