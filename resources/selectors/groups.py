"""What several people may all see."""

from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from accounts.actors import Actor
from accounts.models import StudyGroup, User
from portal.core.prepared import prepared
from resources.models import Resource
from resources.selectors.cards import cards


def seen_by_all(resource_ids: Iterable[int], people: Sequence[User]) -> set[int]:
    """Those of the ids that `visible_to` gives every one of these active users."""
    if not people:
        return set()
    ids = list(resource_ids)
    seen = set(_open(people[0], ids))
    restricted = [pk for pk in ids if pk not in seen]
    return seen.union(_granted(restricted, *people)) if restricted else seen


def cards_for_group(actor: Actor, group: StudyGroup, resource_ids: Iterable[int]) -> list[Resource]:
    """Those of the ids that every member may see at this moment, in the order given."""
    ids = list(resource_ids)
    seen = seen_by_all(ids, group.members)
    return cards(actor, (pk for pk in ids if pk in seen))


@prepared
def _open(user: User, ids: list[int]) -> QuerySet[Resource, int]:
    return Resource.objects.open_to(user).filter(pk__in=ids).values_list("pk", flat=True)


@prepared
def _granted(ids: list[int], *people: User) -> QuerySet[Resource, int]:
    resources = Resource.objects.filter(pk__in=ids)
    for person in people:
        resources = resources.granted_to(person)
    return resources.values_list("pk", flat=True)
