"""How far students have come with an assignment, for its teacher."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from django.db.models import IntegerField
from django.db.models.functions import Cast

from accounts.actors import Actor
from accounts.models import User
from resources.models import Resource, ShelfEntry
from resources.selectors.assignments import Work, get_run_assignment, students_of


@dataclass(frozen=True)
class Tally:
    resource: Resource
    opened: int
    completed: int


class Progress:
    """A sequence of its students, which a paginator slices. Those furthest behind come first.

    It reads the few resources' entries once, which in a large course is far less work than asking for each student's.
    """

    def __init__(self, actor: Actor, work: Work) -> None:
        students = students_of(actor, get_run_assignment(actor, work.assignment.pk))
        ids = np.fromiter(students.order_by("username").values_list("pk", flat=True), np.int64)
        rows = ShelfEntry.objects.filter(resource__in=work.resources).values_list(
            "user", "resource", Cast("opened", IntegerField()), Cast("completed", IntegerField())
        )
        entries = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 4)
        user, resource, *marks = entries[np.isin(entries[:, 0], ids)].T
        opened, completed = (
            np.bincount(user[mark == 1], minlength=ids.max(initial=0) + 1)[ids] for mark in marks
        )
        self._standings = np.column_stack([ids, opened, completed])[np.lexsort([opened, completed])]
        self.by_resource = [
            Tally(each, *(int(mark[resource == each.pk].sum()) for mark in marks)) for each in work.resources
        ]

    def __len__(self) -> int:
        return len(self._standings)

    def __getitem__(self, part: slice) -> list[User]:
        """Each with how many of the resources they have `opened` and `completed`."""
        standings = {
            pk: {"opened": opened, "completed": done} for pk, opened, done in self._standings[part].tolist()
        }
        found = User.objects.select_related("role").in_bulk(standings)
        for student in found.values():
            vars(student).update(standings[student.pk])
        return [found[pk] for pk in standings if pk in found]
