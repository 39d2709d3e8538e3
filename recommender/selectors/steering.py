"""What the portal takes a student to like, for that student to see."""

from collections import Counter

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from accounts.actors import Actor, signed_in
from accounts.models import Course
from portal.core.prepared import prepared
from recommender.models import Dismissal, Goal, Preferences
from resources.models import Resource, Subject
from resources.selectors.subjects import subject_tree

SUBJECTS_SHOWN = 8


def preferences_of(actor: Actor) -> Preferences:
    user = signed_in(actor)
    return Preferences.objects.filter(user=user).first() or Preferences(user=user)


def chosen_subjects(actor: Actor) -> QuerySet[Subject]:
    rows = Preferences.subjects.through.objects.filter(preferences=signed_in(actor).pk)
    return Subject.objects.filter(pk__in=rows.values("subject"))


def chosen_branches(user_ids: list[int] | None) -> list[tuple[int, int]]:
    """Pairs of user and subject id, of everyone for None. Choosing a subject chooses all that is below it."""
    if not (chosen := list(_chosen(user_ids))):
        return []
    tree = subject_tree()
    return [(user, below) for user, subject in chosen for below in tree.branch(subject)]


@prepared
def _chosen(user_ids: list[int] | None) -> QuerySet:
    rows = Preferences.subjects.through.objects.values_list("preferences", "subject")
    return rows if user_ids is None else rows.filter(preferences__in=user_ids)


def goals_of(actor: Actor) -> QuerySet[Goal]:
    return signed_in(actor).goals.all()


def dismissals_of(actor: Actor) -> QuerySet[Dismissal]:
    visible = Resource.objects.visible_to(actor).filter(pk=OuterRef("resource"))
    return signed_in(actor).dismissals.filter(Exists(visible)).select_related("resource").order_by("-time")


def studied_subjects(actor: Actor) -> list[tuple[Subject, float]]:
    """The main subjects of the history that shapes their lists, each with its share."""
    reset_at = preferences_of(actor).reset_at
    theirs = Q(entries__user=signed_in(actor)) & (Q(entries__last_at__gt=reset_at) if reset_at else Q())
    resources = Resource.objects.visible_to(actor).filter(theirs, subject__isnull=False)
    counts = Counter(dict(resources.values_list("subject").annotate(Count("pk"))))
    main = counts.most_common(SUBJECTS_SHOWN)
    subjects = Subject.objects.in_bulk([pk for pk, _ in main])
    return [(subjects[pk], count / counts.total()) for pk, count in main]


def subject_choices(actor: Actor) -> list[tuple[Subject, list[Subject]]]:
    """The top of the subject tree, each with its parts."""
    signed_in(actor)
    tree = subject_tree()
    return [(subject, tree.children(subject.pk)) for subject in tree.children(None)]


def courses_of(actor: Actor) -> QuerySet[Course]:
    return Course.objects.filter(enrolments__user=signed_in(actor))
