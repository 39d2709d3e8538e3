"""Events and ratings in bulk, with the shelves and totals that follow. In turns, or in the caller's transaction."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
from django.db import connection
from django.db.models import Max, Model
from numpy.typing import NDArray

from accounts.actors import Actor, require_system
from portal.core.bulk import Tally, in_turns, insert_rows, refresh_statistics
from resources.models import Action, Event, Rating, Resource, ShelfEntry
from resources.services.totals import refresh_totals

BATCH = 20_000
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
NO_TIME = np.iinfo(np.int64).min

IncomingRating = tuple[int, int, float, datetime | None, str | None]  # user, resource, stars, time, review

# As on the page, completing a resource takes it off the plan. `WHERE` is also what lets SQLite tell
# ON CONFLICT from a join's ON.
SHELVE = """
    INSERT INTO {shelf} AS kept
        (user_id, resource_id, opened, favourite, planned, completed, first_at, last_at, seen_version)
    SELECT user_id, resource_id, {marks}, MIN(time), MAX(time),
        (SELECT live_version FROM {resources} WHERE id = resource_id)
    FROM {source} WHERE id > %s GROUP BY user_id, resource_id ORDER BY MAX(id)
    ON CONFLICT (user_id, resource_id) DO UPDATE SET
        opened = kept.opened OR excluded.opened,
        favourite = kept.favourite OR excluded.favourite,
        planned = (kept.planned AND NOT excluded.completed) OR (excluded.planned AND NOT kept.completed),
        completed = kept.completed OR excluded.completed,
        first_at = CASE WHEN excluded.first_at < kept.first_at THEN excluded.first_at ELSE kept.first_at END,
        last_at = CASE WHEN kept.last_at IS NULL OR excluded.last_at > kept.last_at
            THEN excluded.last_at ELSE kept.last_at END
"""


def import_events(
    *,
    actor: Actor,
    user: NDArray[np.integer],
    resource: NDArray[np.integer],
    action: NDArray[np.integer],
    time: NDArray[np.floating],
    progress: Callable[[float], object] = lambda share: None,
) -> Tally:
    """Oldest first; times are seconds since 1970, or NaN. `progress` hears which share is done.

    An event is known by its user, resource, action and time, and by which repeat of those it is.
    """
    require_system(actor)
    microseconds = np.where(np.isnan(time), NO_TIME, np.round(np.nan_to_num(time) * 1e6).astype(np.int64))
    incoming = np.column_stack([user, resource, action, microseconds])
    if not len(incoming):
        return Tally()
    new = incoming[_beyond(_stored_events(), incoming)]
    view, favourite, plan, complete = (
        f"MAX(CASE WHEN action = {kind:d} THEN id ELSE 0 END)" for kind in Action
    )
    written = 0

    def write(rows: NDArray[np.intp]) -> None:
        nonlocal written
        last = _last_key(Event)
        for start in range(0, len(rows), BATCH):
            batch = new[rows[start : start + BATCH]]
            insert_rows(Event, ["user_id", "resource_id", "action", "time"], _event_rows(batch))
            written += len(batch)
            progress(0.8 * written / len(new))
        _shelve(Event, last, f"{view} > 0, {favourite} > 0, {plan} > {complete}, {complete} > 0")

    _user_by_user(new[:, 0], write)
    _recount(np.unique(resource).tolist())
    return Tally(len(new))


def import_ratings(*, actor: Actor, ratings: Iterable[IncomingRating]) -> Tally:
    """A rating that the portal has with a time gives way only to a later one. Nobody rates their own resource."""
    require_system(actor)
    wanted = {(user, resource): (stars, time, review) for user, resource, stars, time, review in ratings}
    if not wanted:
        return Tally()
    owned = Resource.objects.exclude(owner=None).values_list("owner", "pk")
    own = Tally(overruled=sum(wanted.pop(pair, None) is not None for pair in owned.iterator()))
    items = list(wanted.items())
    tallies = _user_by_user(
        np.array([user for user, _ in wanted]), lambda rows: _write_ratings(dict(items[row] for row in rows))
    )
    _recount(sorted({resource for _, resource in wanted}))
    return Tally.of([own, *tallies])


def _user_by_user[Result](
    users: NDArray[np.integer], write: Callable[[NDArray[np.intp]], Result]
) -> list[Result]:
    """`write` gets the numbers of some users' rows, in order. A shelf follows from all of a user's rows."""
    if not len(users):
        return []
    order = np.argsort(users, kind="stable")
    # Turns are measured in rows, and each moves on to the start of the next user.
    starts = np.append(np.unique(users[order], return_index=True)[1], len(users))

    def turn(span: Sequence[int]) -> Result:
        first, last = starts[starts.searchsorted([span[0], span[-1] + 1])]
        return write(np.sort(order[first:last]))

    return in_turns(range(len(users)), turn)


def _write_ratings(wanted: dict[tuple[int, int], tuple[float, datetime | None, str | None]]) -> Tally:
    if not wanted:
        return Tally()
    changed, overruled = [], 0
    theirs = Rating.objects.filter(user__gte=min(wanted)[0], user__lte=max(wanted)[0])
    stored = theirs.values_list("pk", "user", "resource", "stars", "time", "comment")
    for pk, user, resource, old_stars, old_time, old_review in stored.iterator():
        stars, time, review = wanted.pop((user, resource), (old_stars, old_time, old_review))
        review = old_review if review is None else review
        if (stars, review) == (old_stars, old_review):
            continue
        if old_time is None or (time is not None and time >= old_time):
            changed.append(Rating(pk=pk, stars=stars, time=time, comment=review))
        else:
            overruled += 1
    Rating.objects.bulk_update(changed, ["stars", "time", "comment"], batch_size=300)
    last, adapt = _last_key(Rating), connection.ops.adapt_datetimefield_value
    rows = ((*pair, stars, adapt(time), review or "") for pair, (stars, time, review) in wanted.items())
    insert_rows(Rating, ["user_id", "resource_id", "stars", "time", "comment"], rows)
    _shelve(Rating, last, "FALSE, FALSE, FALSE, FALSE")
    return Tally(len(wanted), len(changed), overruled)


def _stored_events() -> NDArray[np.int64]:
    rows = Event.objects.values_list("user", "resource", "action", "time").iterator(BATCH)
    counted = ((*key, (time - EPOCH) // MICROSECOND if time else NO_TIME) for *key, time in rows)
    return np.fromiter(counted, dtype=np.dtype((np.int64, 4)))


def _beyond(stored: NDArray[np.int64], incoming: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which incoming rows are new: of n equal ones, where m are stored, the last n − m."""
    if not len(stored):
        return np.ones(len(incoming), dtype=bool)
    both = np.concatenate([stored, incoming])
    order = np.lexsort(both.T)  # Stable, so that in a run of equal rows the stored ones come first.
    both = both[order]
    starts_run = np.concatenate([[True], (both[1:] != both[:-1]).any(axis=1)])
    run, starts = np.cumsum(starts_run) - 1, np.flatnonzero(starts_run)
    stored_in_run = np.bincount(run[order < len(stored)], minlength=len(starts))
    is_new = np.empty(len(both), dtype=bool)
    is_new[order] = np.arange(len(both)) - starts[run] >= 2 * stored_in_run[run]
    return is_new[len(stored) :]


def _event_rows(events: NDArray[np.int64]) -> Iterator[tuple[object, ...]]:
    adapt = connection.ops.adapt_datetimefield_value
    for user, resource, action, time in events.tolist():
        yield user, resource, action, None if time == NO_TIME else adapt(EPOCH + time * MICROSECOND)


def _last_key(model: type[Model]) -> int:
    return model._default_manager.aggregate(last=Max("pk", default=0))["last"]


def _shelve(source: type[Model], after_key: int, marks: str) -> None:
    """Bring the shelves level with the rows of `source` that came after a primary key."""
    tables: dict[str, type[Model]] = {"shelf": ShelfEntry, "resources": Resource, "source": source}
    statement = SHELVE.format(marks=marks, **{name: model._meta.db_table for name, model in tables.items()})
    with connection.cursor() as cursor:
        cursor.execute(statement, [after_key])


def _recount(resource_ids: list[int]) -> None:
    """Also those with no new rows, which an import that was cut short may have written and not counted."""

    def recount(ids: Sequence[int]) -> None:
        for start in range(0, len(ids), BATCH):
            refresh_totals(ids[start : start + BATCH])

    refresh_statistics()
    in_turns(resource_ids, recount)
