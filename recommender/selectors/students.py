"""Students as they are at this moment, for a trained model to score."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from django.utils import timezone

from recommender.engine.data import NONE, Action, Events, Students
from recommender.models import Dismissal, Preferences
from recommender.selectors.activity import People
from recommender.selectors.columns import Numbering, Seconds, columns, numbers
from recommender.selectors.situations import Situation


def current_students(user_ids: Iterable[int], numbering: Numbering) -> Students:
    """In ascending order of id, and with no more than each of them lets the portal go by."""
    people = People(np.unique(np.fromiter(user_ids, np.int64)), numbering)
    ids, size = people.ids.tolist(), len(people.ids)
    users, personalised, reset_at = columns(
        Preferences.objects.filter(user__in=ids), "user", "is_personalised", Seconds("reset_at")
    )
    places, is_off, since = numbers(people.ids, users), np.zeros(size, bool), np.full(size, np.nan)
    is_off[places], since[places] = personalised == 0, np.where(personalised, reset_at, np.inf)
    remembers_all = np.isnan(since)
    events, ratings, trust = _with_known(people), people.ratings(), people.trust()
    profiles = people.profiles()
    if is_off.any():
        profiles = profiles.and_a_blank().take(np.where(is_off, NONE, np.arange(size)))
    return Students(
        row=numbers(numbering.users, people.ids),
        profiles=profiles,
        events=events.take(remembers_all[events.user] | (events.time > since[events.user])),
        ratings=ratings.take(remembers_all[ratings.user] | (ratings.time > since[ratings.user])),
        trust=trust.take(~is_off[trust.user]),
        now=timezone.now().timestamp(),
    )


def discreetly(students: Students, situations: Sequence[Situation], numbering: Numbering) -> Students:
    """Without the trust that would let a student's lists give away what one person liked."""
    trust = students.trust
    pairs = zip(trust.user.tolist(), numbering.users[trust.trusted].tolist(), strict=True)
    heeded = [trusted in situations[place].heeded for place, trusted in pairs]
    return replace(students, trust=trust.take(np.array(heeded, bool)))


def _with_known(people: People) -> Events:
    """Their events, in which "I know this" counts as a view, so that their lists go on from there."""
    events = people.events()
    known = Dismissal.objects.filter(user__in=people.ids.tolist(), kind=Dismissal.Kind.KNOWN)
    user, resource, time = columns(known, "user", "resource", Seconds("time"))
    events = Events(
        np.append(events.user, numbers(people.ids, user)),
        np.append(events.resource, numbers(people.numbering.resources, resource)),
        np.append(events.action, np.full(len(user), Action.VIEW, np.int8)),
        np.append(events.time, time),
    )
    order = np.argsort(np.nan_to_num(events.time, nan=-np.inf), kind="stable")
    return events.take(order[events.resource[order] != NONE])
