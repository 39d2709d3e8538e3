"""Stored picks, as one student may be shown them at this moment."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from portal.core.prepared import prepared
from recommender.models import Shelf
from recommender.selectors.reasons import Pick, Wording, earlier_resources
from recommender.selectors.situations import Situation
from resources.models import Resource
from resources.selectors.cards import cards_by_id, entries_of


@dataclass(frozen=True)
class Recommendation:
    resource: Resource
    reason: str

    @property
    def is_opened(self) -> bool:
        return bool(self.resource.entry and self.resource.entry.opened)


class Sight:
    """Two queries, however many picks there are."""

    def __init__(self, situation: Situation, picks: Iterable[Pick]) -> None:
        user, picks = situation.user, list(picks)
        ids = list(earlier_resources(picks).union(pk for pk, _ in picks))
        rows = list(_visible(user, ids))
        self._entries, self._today = entries_of(user, ids), timezone.localdate()
        self._wording = Wording(situation, {pk: title for pk, title, _ in rows}, self._entries)
        self._offered = {pk for pk, _, owner in rows if owner != user.pk} - situation.dismissed.keys()

    def standing(self, shelf: str, picks: Iterable[Pick]) -> list[Pick]:
        """Those that still belong on the shelf."""
        return [pick for pick in picks if pick[0] in self._offered and self._belongs(shelf, pick)]

    def completed(self, picks: Iterable[Pick]) -> int:
        entries = (self._entries.get(pk) for pk, _ in picks if pk in self._offered)
        return sum(entry.completed for entry in entries if entry)

    def recommendations(self, shelves: Mapping[Shelf, list[Pick]]) -> dict[Shelf, list[Recommendation]]:
        """For picks that are standing. One more query."""
        ids = list({pk for picks in shelves.values() for pk, _ in picks})
        found = {resource.pk: resource for resource in cards_by_id(ids)}
        for pk, resource in found.items():
            resource.entry = self._entries.get(pk)
        return {
            shelf: [
                Recommendation(found[pk], self._wording.reason(found[pk], why))
                for pk, why in picks
                if pk in found
            ]
            for shelf, picks in shelves.items()
        }

    def _belongs(self, shelf: str, pick: Pick) -> bool:
        if entry := self._entries.get(pick[0]):
            is_from_today = entry.first_at and timezone.localdate(entry.first_at) == self._today
            return not entry.completed and (
                shelf == Shelf.CONTINUE or (shelf == Shelf.TODAY and bool(is_from_today))
            )
        if shelf == Shelf.TRUSTED:
            return self._wording.liked_by(pick[1][0][1]) is not None
        return shelf != Shelf.CONTINUE


@prepared
def _visible(user: User, ids: list[int]) -> QuerySet[Resource, tuple[int, str, int | None]]:
    return Resource.objects.visible_to(user).filter(pk__in=ids).values_list("pk", "title", "owner")
