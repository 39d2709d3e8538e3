"""Stored picks, as one student may be shown them at this moment."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.utils import timezone

from recommender.models import Shelf
from recommender.selectors.reasons import Pick, Wording, earlier_resources
from recommender.selectors.situations import Situation
from resources.models import Resource, ShelfEntry
from resources.selectors.cards import for_cards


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
        ids = earlier_resources(picks).union(pk for pk, _ in picks)
        rows = list(Resource.objects.visible_to(user).filter(pk__in=ids).values_list("pk", "title", "owner"))
        self._entries = {
            entry.resource_id: entry for entry in ShelfEntry.objects.filter(user=user, resource__in=ids)
        }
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
        ids = {pk for picks in shelves.values() for pk, _ in picks}
        found = {resource.pk: resource for resource in for_cards(Resource.objects.filter(pk__in=ids))}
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
            is_from_today = entry.first_at and timezone.localdate(entry.first_at) == timezone.localdate()
            return not entry.completed and (
                shelf == Shelf.CONTINUE or (shelf == Shelf.TODAY and bool(is_from_today))
            )
        if shelf == Shelf.TRUSTED:
            return self._wording.liked_by(pick[1][0][1]) is not None
        return shelf != Shelf.CONTINUE
