"""Choosing shelves afresh: with the live models where there are any, and plainly where there are none."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from recommender.models import Shelf
from recommender.selectors.model_picks import Batch
from recommender.selectors.plain_picks import new_picks, starter_picks, unfinished
from recommender.selectors.reasons import Pick, Why
from recommender.selectors.situations import Situation
from recommender.services.serving import models_at_hand

DAILY_LENGTH = 40
SHELF_LENGTH = 12
# In the order of the home page, each with the parts of `Situation.stamp` whose change has it chosen again.
FOLLOWS = {
    Shelf.CONTINUE: ("run", "steering", "activity"),
    Shelf.UP_NEXT: ("run", "steering", "activity"),
    Shelf.NEW: ("library", "steering", "experience"),
    Shelf.TRUSTED: ("run", "steering", "experience", "trust"),
    Shelf.ALIKE: ("run", "steering", "experience"),
    Shelf.RATED: ("run", "steering", "experience", "trust"),
}


class Chooser:
    """`situations` are in ascending order of user id, and so is every answer."""

    def __init__(self, situations: Sequence[Situation]) -> None:
        self.situations = situations

    def daily(self, without: Sequence[int] = ()) -> list[dict[str, Any]]:
        length = max(DAILY_LENGTH - len(without), DAILY_LENGTH // 2)
        if self.batch:
            return self._stamped(self.batch.daily(length, without))
        return self._stamped([starter_picks(situation, length, without) for situation in self.situations])

    def shelf(self, shelf: Shelf) -> list[dict[str, Any]]:
        wanted = [_has_grounds(shelf, situation) for situation in self.situations]
        if any(wanted) and shelf != Shelf.NEW and self.batch:
            lists = self.batch.shelf(shelf, SHELF_LENGTH)
            return self._stamped(
                [picks if is_wanted else [] for picks, is_wanted in zip(lists, wanted, strict=True)]
            )
        pairs = zip(self.situations, wanted, strict=True)
        return self._stamped(
            [_plain(shelf, situation) if is_wanted else [] for situation, is_wanted in pairs]
        )

    @cached_property
    def batch(self) -> Batch | None:
        if not self.situations[0].run:
            return None
        trained = models_at_hand()
        for situation in self.situations:  # A damaged run may just have given way, or a new one be loading.
            situation.stamp["run"] = str(trained.key) if trained else ""
        return Batch(trained, self.situations) if trained else None

    def _stamped(self, lists: list[list[Pick]]) -> list[dict[str, Any]]:
        return [{"picks": picks, "stamp": s.stamp} for picks, s in zip(lists, self.situations, strict=True)]


def _has_grounds(shelf: Shelf, situation: Situation) -> bool:
    if not situation.preferences.is_personalised:
        return False
    if shelf == Shelf.TRUSTED:
        return bool(situation.heeded)
    return shelf == Shelf.NEW or bool(situation.touched or situation.dismissed)


def _plain(shelf: Shelf, situation: Situation) -> list[Pick]:
    if shelf == Shelf.CONTINUE:
        return [(pk, [[Why.UNFINISHED, None]]) for pk in unfinished(situation, SHELF_LENGTH)]
    return new_picks(situation, SHELF_LENGTH) if shelf == Shelf.NEW else []
