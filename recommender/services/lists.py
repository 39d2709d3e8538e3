"""Showing a student their lists. Stored ones are used while they hold, and what is shown is recorded."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from accounts.actors import Actor, signed_in
from portal.core.outages import in_passing
from portal.core.prepared import prepared
from recommender.models import Shelf, StudentLists
from recommender.selectors.plain_picks import new_picks
from recommender.selectors.reasons import Pick
from recommender.selectors.sight import Recommendation, Sight
from recommender.selectors.situations import Situation, situations_of
from recommender.services.choosing import FOLLOWS, Chooser
from recommender.services.impressions import record_impressions

PAGE = 10
ON_THE_HOME_PAGE = 3  # of each shelf
# These say something of a resource that today's list does not, so they may repeat it.
MAY_REPEAT = (Shelf.CONTINUE, Shelf.UP_NEXT, Shelf.TRUSTED)


@dataclass(frozen=True)
class Home:
    situation: Situation
    today: list[Recommendation]
    completed: int  # of today's list, which they have then left
    has_more: bool
    shelves: dict[Shelf, list[Recommendation]]  # none is empty


def show_home(*, actor: Actor) -> Home:
    lists = _Lists(actor)
    lists.refresh(FOLLOWS)
    today, more = lists.daily(with_more=False)
    chosen, taken = {Shelf.TODAY: today}, {pk for pk, _ in today}
    for shelf in FOLLOWS:
        picks = [pick for pick in lists.standing(shelf) if shelf in MAY_REPEAT or pick[0] not in taken]
        chosen[shelf] = picks[:ON_THE_HOME_PAGE]
        taken.update(pk for pk, _ in chosen[shelf])
    shown = lists.show(chosen)
    shelves = {shelf: shown[shelf] for shelf in FOLLOWS if shown[shelf]}
    return Home(lists.situation, shown[Shelf.TODAY], lists.completed_today(), bool(more), shelves)


def show_daily_page(*, actor: Actor, number: int) -> tuple[int, list[Recommendation]]:
    """How many there are in all, and a page of ten. The first is today's list; the others are "More"."""
    lists = _Lists(actor)
    today, more = lists.daily(with_more=number > 1)
    shelf, picks = (Shelf.TODAY, today) if number == 1 else (Shelf.MORE, more[(number - 2) * PAGE :][:PAGE])
    return len(today) + len(more), lists.show({shelf: picks})[shelf]


def show_shelf(*, actor: Actor, shelf: Shelf) -> list[Recommendation]:
    lists = _Lists(actor)
    lists.refresh([shelf])
    return lists.show({shelf: lists.standing(shelf)})[shelf]


def store(rows: Sequence[StudentLists]) -> None:
    StudentLists.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["user"], update_fields=["shelves", "shown_on"]
    )


@prepared
def _stored(user_id: int) -> QuerySet[StudentLists]:
    return StudentLists.objects.filter(user=user_id)


class _Lists:
    """One student's, for one request."""

    def __init__(self, actor: Actor) -> None:
        user = signed_in(actor)
        self.situation = situations_of([user])[0]
        self._row = _stored(user.pk).first() or StudentLists(user=user)
        self._chooser = Chooser([self.situation])
        self._wanted: list[Shelf] = []
        self._sight: Sight | None = None
        self._is_changed = False

    def refresh(self, shelves: Iterable[Shelf]) -> None:
        for shelf in shelves:
            self._wanted.append(shelf)
            if not self._holds(shelf, FOLLOWS[shelf]):
                self._put(shelf, self._chooser.shelf(shelf)[0])

    def daily(self, *, with_more: bool) -> tuple[list[Pick], list[Pick]]:
        """Today's ten keep their order. What comes after them follows the student, and fills any gap in them."""
        self._wanted.append(Shelf.TODAY)
        if not self._is_todays():
            self._put(Shelf.TODAY, self._chooser.daily()[0])
        if self._row.shown_on != timezone.localdate():
            self._row.shown_on, self._is_changed = timezone.localdate(), True
        if (with_more or len(self.standing(Shelf.TODAY)) < PAGE) and not self._holds(
            Shelf.TODAY, self.situation.stamp
        ):
            head = self._head()
            tail = self._chooser.daily(without=[pk for pk, _ in head])[0]
            self._put(Shelf.TODAY, tail | {"picks": head + tail["picks"]})
        more = self.sight.standing(Shelf.MORE, self._picks(Shelf.TODAY)[len(self._head()) :])
        return self.standing(Shelf.TODAY)[:PAGE], more

    def completed_today(self) -> int:
        return self.sight.completed(self._head())

    def standing(self, shelf: Shelf) -> list[Pick]:
        return self.sight.standing(shelf, self._picks(shelf))

    def show(self, chosen: dict[Shelf, list[Pick]]) -> dict[Shelf, list[Recommendation]]:
        if self._is_changed:
            with in_passing():
                store([self._row])
        shown = [(shelf, pk) for shelf, picks in chosen.items() for pk, _ in picks]
        record_impressions(actor=self.situation.user, shown=shown)
        return self.sight.recommendations(chosen)

    @property
    def sight(self) -> Sight:
        if self._sight is None:
            self._sight = Sight(
                self.situation, (pick for shelf in self._wanted for pick in self._picks(shelf))
            )
        return self._sight

    def _is_todays(self) -> bool:
        """A list that was shown gives way only to the student's own steering, or to the portal's first run."""
        if not self._holds(Shelf.TODAY, ["steering"]):
            return False
        stamp = self._row.shelves[Shelf.TODAY]["stamp"]
        if self._row.shown_on:
            return self._row.shown_on == timezone.localdate() and bool(stamp["run"] or not self.situation.run)
        return self._holds(Shelf.TODAY, ["run", "activity", "trust"]) and (
            self._holds(Shelf.TODAY, ["library"]) or not new_picks(self.situation, 1, after=stamp["library"])
        )

    def _head(self) -> list[Pick]:
        """Up to the last of today's ten. Those dismissed on the way are in it, to come back to their places."""
        picks, standing = self._picks(Shelf.TODAY), self.standing(Shelf.TODAY)
        return picks[: picks.index(standing[PAGE - 1]) + 1] if len(standing) >= PAGE else picks

    def _picks(self, shelf: Shelf) -> list[Pick]:
        return self._row.shelves[shelf]["picks"]

    def _holds(self, shelf: Shelf, parts: Iterable[str]) -> bool:
        stored = self._row.shelves.get(shelf)
        return bool(stored) and all(stored["stamp"].get(part) == self.situation.stamp[part] for part in parts)

    def _put(self, shelf: Shelf, stored: dict[str, Any]) -> None:
        self._row.shelves[shelf], self._is_changed, self._sight = stored, True, None
