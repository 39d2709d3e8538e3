"""Telling students of new resources that fit their goals."""

from contextlib import suppress
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import Max, Q
from django.utils import timezone
from django.utils.translation import gettext_noop

from accounts.actors import Actor, require_system
from recommender.models import Goal, GoalMatch, GoalWatch, Run
from recommender.selectors.plain_picks import NEW_FOR, unseen
from recommender.selectors.runs import live_key
from resources.models import Resource, ResourceQuerySet
from resources.services.notifications import notify

LEAST_MATCH = 0.15  # a cosine; one stray word in common stays below it
MOST_A_DAY = 3  # for one goal, so that a course uploaded at once is no flood
CANDIDATES = 20


def announce_goal_matches(*, actor: Actor) -> None:
    """Looks at this week's resources that were added, shared, changed or released since it last looked."""
    require_system(actor)
    last, now = GoalWatch.objects.first() or GoalWatch(pk=1), timezone.now()
    revision = Resource.objects.aggregate(last=Max("revision"))["last"] or 0
    changed = Resource.objects.filter(revision__gt=last.revision).values("pk")
    released = Resource.objects.filter(release_at__range=(last.time or now, now)).values("pk")
    fresh = Resource.objects.released().filter(
        Q(pk__in=changed) | Q(pk__in=released),
        Q(created_at__gt=now - NEW_FOR) | Q(release_at__gt=now - NEW_FOR),
    )
    ids = list(fresh.order_by("-pk").values_list("pk", flat=True)[: Run.MOST_UPLOADS])
    if ids and Goal.objects.exists() and not (live_key() and _announce(Resource.objects.filter(pk__in=ids))):
        return  # They wait for the first run, which knows how telling each word is.
    if ids or revision != last.revision:
        GoalWatch(pk=1, revision=revision, time=now).save()


def _announce(resources: ResourceQuerySet) -> bool:
    """False if there are no models. They are imported here, since a worker mostly finds nothing new."""
    import numpy as np

    from recommender.selectors.catalogue import catalogue_of
    from recommender.services.serving import live_models
    from recommender.terms import count_terms

    if not (trained := live_models()):
        return False
    content = trained.daily.content
    ids, catalogue = catalogue_of(resources, np.zeros(0, int))
    wanting = Goal.objects.filter(user__is_active=True).exclude(user__preferences__is_personalised=False)
    goals = list(wanting.select_related("user"))
    cosines = (
        content.text_vectors(count_terms(goal.text for goal in goals))
        @ content.text_vectors(catalogue.terms).T
    )
    for goal, start, end in zip(goals, cosines.indptr[:-1], cosines.indptr[1:], strict=True):
        values, places = cosines.data[start:end], cosines.indices[start:end]
        fits = (values >= LEAST_MATCH) & (catalogue.published[places] >= goal.created_at.timestamp())
        if fits.any():
            _tell(goal, ids[places[fits][np.argsort(-values[fits])[:CANDIDATES]]].tolist())
    return True


def _tell(goal: Goal, best_first: list[int]) -> None:
    """One upload may fit hundreds of goals, so the lock is held only for writing, and others get it in between."""
    user, matches = goal.user, GoalMatch.objects.filter(goal__user=goal.user)
    room = MOST_A_DAY - matches.filter(goal=goal, time__gt=timezone.now() - timedelta(days=1)).count()
    if room <= 0:
        return
    offered = unseen(user, user.dismissals.values_list("resource", flat=True))
    unheard = offered.exclude(pk__in=matches.values("resource")).only("pk").in_bulk(best_first)
    for resource in [unheard[pk] for pk in best_first if pk in unheard][:room]:
        link = resource.get_absolute_url()  # A worker's first takes a second, since it imports every view.
        # The goal may have been deleted this moment, or a second delivery of the job have told them.
        with suppress(IntegrityError), transaction.atomic():
            GoalMatch.objects.create(goal=goal, resource=resource)
            message = gettext_noop("“%(title)s” is new, and fits your goal “%(goal)s”.")
            notify([user.pk], message, resource=resource, link=link, goal=goal.text)
