"""Words that find a resource but are kept elsewhere, and so change without its revision moving."""

import time

from django.db.models import Count, Exists, Max, OuterRef, Sum

from accounts.models import Course, User
from resources.models import Placement, Resource
from resources.selectors.subjects import SubjectTree

LEAST_REST = 1.5  # seconds until they are read again
RESTS_FOR = (
    100  # times as long as reading them took, so that it costs a large campus no more than a small one
)


class Names:
    def __init__(self) -> None:
        started = time.monotonic()
        tree = SubjectTree()
        self.subjects = {
            pk: [name for above in tree.path(pk) for name in (above.name, above.name_zh) if name]
            for pk in tree.by_id
        }
        self.courses = {
            pk: [code, name] for pk, code, name in Course.objects.values_list("pk", "code", "name")
        }
        owners = User.objects.filter(Exists(Resource.objects.filter(owner=OuterRef("pk"))))
        self.owners = {
            pk: [name or login] for pk, name, login in owners.values_list("pk", "name", "username")
        }
        totals = Placement.objects.aggregate(
            count=Count("pk"), last=Max("pk", default=0), sections=Sum("section", default=0)
        )
        self.placements, self.last_placement, self.sections = (
            totals["count"],
            totals["last"],
            totals["sections"],
        )
        self.holds_until = time.monotonic() + max(LEAST_REST, RESTS_FOR * (time.monotonic() - started))

    def touched_since(self, older: Names) -> list[int] | None:
        """The resources that were placed in a course since. None if more has happened, to any resource."""
        pairs = (older.subjects, self.subjects), (older.courses, self.courses), (older.owners, self.owners)
        if any(new.get(pk) != names for old, new in pairs for pk, names in old.items()):
            return None
        added = Placement.objects.filter(pk__gt=older.last_placement, pk__lte=self.last_placement)
        placed = list(added.values_list("resource", "section"))
        expected = older.placements + len(placed), older.sections + sum(section for _, section in placed)
        return [resource for resource, _ in placed] if expected == (self.placements, self.sections) else None

    def labels(self, subject: int | None, owner: int | None, courses: list[int]) -> list[str]:
        names = [*self.subjects.get(subject or 0, ()), *self.owners.get(owner or 0, ())]
        return list(dict.fromkeys(names + [name for pk in courses for name in self.courses.get(pk, ())]))
