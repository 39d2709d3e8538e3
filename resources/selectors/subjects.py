"""The subject tree, which is the same for everyone."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from accounts.actors import Actor, require
from accounts.models import Permission
from portal.core.errors import NotFound
from portal.core.prepared import prepared
from resources.models import Resource, Subject


class SubjectTree:
    """The whole tree, read in one query."""

    def __init__(self) -> None:
        self.by_id = {subject.pk: subject for subject in Subject.objects.all()}
        self._children: defaultdict[int | None, list[Subject]] = defaultdict(list)
        for subject in self.by_id.values():
            self._children[subject.parent_id].append(subject)

    def get(self, subject_id: int) -> Subject:
        if subject_id not in self.by_id:
            raise NotFound(_("There is no such subject."))
        return self.by_id[subject_id]

    def children(self, subject_id: int | None) -> list[Subject]:
        return self._children.get(subject_id, [])

    def walk(self, under: int | None = None, depth: int = 0) -> Iterator[tuple[Subject, int]]:
        """Everything below a node, each before its children, with its depth."""
        for subject in self.children(under):
            yield subject, depth
            yield from self.walk(subject.pk, depth + 1)

    def branch(self, subject_id: int) -> list[int]:
        """The ids of a node and all below it."""
        return [subject_id, *(subject.pk for subject, _depth in self.walk(subject_id))]

    def path(self, subject_id: int | None) -> list[Subject]:
        """From the top of the tree down to a node."""
        subject = self.by_id.get(subject_id) if subject_id else None
        return [*self.path(subject.parent_id), subject] if subject else []


def subject_tree() -> SubjectTree:
    """For reading only: requests share it for as long as its rows stay the same."""
    return _built(tuple(_rows()))


@prepared
def _rows() -> QuerySet[Subject, tuple]:
    return Subject.objects.order_by("pk").values_list()


@lru_cache(maxsize=1)
def _built(rows: tuple[tuple, ...]) -> SubjectTree:
    return SubjectTree()


def resources_by_subject(actor: Actor) -> Counter[int]:
    """Restricted and trashed ones too: a change to the tree reaches them all."""
    require(actor, Permission.MANAGE_PORTAL)
    return Counter(dict(Resource.objects.values_list("subject").annotate(Count("pk"))))
