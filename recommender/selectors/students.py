"""Students as they are at this moment, for a trained model to score."""

from collections.abc import Sequence

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from recommender.engine.data import NONE, Action, Events, Students, Trust
from recommender.models import Dismissal, Preferences
from recommender.selectors.activity import People
from recommender.selectors.columns import Numbering, Seconds, numbers, prepared_columns
from recommender.selectors.situations import Situation


def current_students(situations: Sequence[Situation], numbering: Numbering) -> Students:
    """With no more than each of them lets the portal go by. `situations` are in ascending order of user id."""
    people = People(np.array([situation.user.pk for situation in situations]), numbering)
    since = np.array([_remembered_since(situation.preferences) for situation in situations])
    is_off, remembers_all = since == np.inf, np.isnan(since)
    events, ratings, profiles = people.events(), people.ratings(), people.profiles()
    if any(Dismissal.Kind.KNOWN in situation.dismissed.values() for situation in situations):
        events = _with_known(people, events)
    if is_off.any():
        profiles = profiles.and_a_blank().take(np.where(is_off, NONE, np.arange(len(situations))))
    trust = _heeded(people, situations)
    return Students(
        row=numbers(numbering.users, people.ids),
        profiles=profiles,
        events=events.take(remembers_all[events.user] | (events.time > since[events.user])),
        ratings=ratings.take(remembers_all[ratings.user] | (ratings.time > since[ratings.user])),
        trust=trust.take(~is_off[trust.user]),
        now=timezone.now().timestamp(),
    )


def _remembered_since(preferences: Preferences) -> float:
    if not preferences.is_personalised:
        return np.inf
    return preferences.reset_at.timestamp() if preferences.reset_at else np.nan


def _heeded(people: People, situations: Sequence[Situation]) -> Trust:
    """Without the trust that would let a student's lists give away what one person liked."""
    trust = people.trust()
    pairs = zip(trust.user.tolist(), people.numbering.users[trust.trusted].tolist(), strict=True)
    return trust.take(np.array([trusted in situations[place].heeded for place, trusted in pairs], bool))


def _with_known(people: People, events: Events) -> Events:
    """“I know this” counts as a view, so that their lists go on from there."""
    user, resource, time = _known(people.ids.tolist())
    events = Events(
        np.append(events.user, numbers(people.ids, user)),
        np.append(events.resource, numbers(people.numbering.resources, resource)),
        np.append(events.action, np.full(len(user), Action.VIEW, np.int8)),
        np.append(events.time, time),
    )
    order = np.argsort(np.nan_to_num(events.time, nan=-np.inf), kind="stable")
    return events.take(order[events.resource[order] != NONE])


@prepared_columns("user", "resource", Seconds("time"))
def _known(ids: list[int]) -> QuerySet:
    return Dismissal.objects.filter(user__in=ids, kind=Dismissal.Kind.KNOWN)
