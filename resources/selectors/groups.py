"""What several people may all see."""

from collections.abc import Iterable, Sequence

from accounts.actors import Actor
from accounts.models import StudyGroup, User
from accounts.selectors.groups import members_of
from resources.models import Resource, ResourceQuerySet
from resources.selectors.cards import cards


def seen_by_all(resources: ResourceQuerySet, people: Sequence[User]) -> set[int]:
    """The ids of those that `visible_to` gives every one of these active users."""
    if not people:
        return set()
    seen = set(resources.open_to(people[0]).values_list("pk", flat=True))
    restricted = resources.exclude(pk__in=seen)
    # Asking for each person is what costs, and most lists hold nothing restricted.
    if restricted.exists():
        for person in people:
            restricted = restricted.granted_to(person)
        seen.update(restricted.values_list("pk", flat=True))
    return seen


def cards_for_group(actor: Actor, group: StudyGroup, resource_ids: Iterable[int]) -> list[Resource]:
    """Those of the ids that every member may see at this moment, in the order given."""
    ids = list(resource_ids)
    seen = seen_by_all(Resource.objects.filter(pk__in=ids), members_of(group))
    return cards(actor, (pk for pk in ids if pk in seen))
