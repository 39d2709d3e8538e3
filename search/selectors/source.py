"""The database as the index's source. Each host pulls from it, so nothing needs to be sent to any."""

import time
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from accounts.actors import SYSTEM, Actor, require_system
from portal.core import counters
from resources.models import Placement, Resource, Share, TextPage
from resources.models.details import CODES
from resources.models.resources import REACH
from search.analyser import fold
from search.engine.documents import BODY, Document
from search.engine.folders import Indexes
from search.selectors.names import Names

_CHUNK = 250


def home_indexes() -> Indexes:
    return _indexes(settings.HOME)


@lru_cache(maxsize=1)
def _indexes(home: Path) -> Indexes:
    return Indexes(home / "index")


def searchable_count() -> int:
    """Two counts that need only an index each."""
    return Resource.objects.count() - Resource.objects.filter(trashed_at__isnull=False).count()


def tag_key(tag: str) -> str:
    return "tag:" + " ".join(fold(tag).split())


class DatabaseSource:
    def __init__(self, actor: Actor) -> None:
        require_system(actor)
        self._resources = Resource.objects.visible_to(SYSTEM)
        self._revision = counters.read(counters.VISIBILITY)
        self._names = Names()
        self._count = searchable_count()
        self._placed: set[int] = set()
        self._is_in_doubt = False

    def _read_names(self) -> None:
        older, self._names, self._count = self._names, Names(), searchable_count()
        touched = self._names.touched_since(older)
        self._is_in_doubt |= touched is None
        self._placed.update(touched or ())

    def stamps(self) -> dict[int, int]:
        self._read_names()
        courses = _courses_of(None)
        rows = self._resources.values_list("pk", "revision", "title", "subject", "owner")
        return {
            pk: _stamp(revision, title, courses[pk], self._names.labels(subject, owner, courses[pk]))
            for pk, revision, title, subject, owner in rows.iterator(5000)
        }

    def changes(self) -> Collection[int]:
        """The counter's row is locked until a change commits, so revisions never appear out of order."""
        seen, revision = self._revision, counters.read(counters.VISIBILITY)
        if revision != seen or time.monotonic() > self._names.holds_until:
            self._read_names()
        self._is_in_doubt |= revision < seen  # an older backup was restored
        self._revision = revision
        changed, self._placed = self._placed, set()
        if revision > seen:
            newer = Resource.objects.filter(revision__gt=seen, revision__lte=revision)
            changed.update(newer.values_list("pk", flat=True))
        return changed

    def is_in_doubt(self) -> bool:
        was, self._is_in_doubt = self._is_in_doubt, False
        return was

    def count(self) -> int:
        return self._count

    def documents(self, ids: Sequence[int]) -> Iterator[Document]:
        for start in range(0, len(ids), _CHUNK):
            chunk = ids[start : start + _CHUNK]
            found, courses = self._resources.in_bulk(chunk), _courses_of(chunk)
            files = {resource.file_id for resource in found.values()} - {None}
            with_text = set(TextPage.objects.filter(file__in=files).values_list("file", flat=True).distinct())
            for pk in chunk:
                if resource := found.get(pk):
                    yield self._document(resource, courses[pk], has_text=resource.file_id in with_text)

    def _document(self, resource: Resource, courses: list[int], *, has_text: bool) -> Document:
        names = self._names.labels(resource.subject_id, resource.owner_id, courses)
        pages = (
            TextPage.objects.filter(file=resource.file_id).values_list("number", "text") if has_text else ()
        )
        return Document(
            id=resource.pk,
            title=resource.title,
            description=resource.description,
            labels=[*resource.tags, *names, resource.file_name.rpartition(".")[0]],
            pages=[(BODY, resource.body), *pages],
            keys=sorted({tag_key(tag) for tag in resource.tags}),
            courses=courses,
            values={
                **{name: codes.index(getattr(resource, name)) for name, codes in CODES.items()},
                "subject": resource.subject_id or 0,
                "date": int(max(resource.created_at, resource.release_at or resource.created_at).timestamp()),
                "owner": resource.owner_id or 0,
                "revision": resource.revision,
                "version": resource.live_version,
                "reach": REACH[resource.visibility] * resource.is_released,
            },
            stamp=_stamp(resource.revision, resource.title, courses, names),
        )


def _courses_of(ids: Sequence[int] | None) -> defaultdict[int, list[int]]:
    """The courses that each resource is placed in or shared with."""
    among = {} if ids is None else {"resource__in": ids}
    placed = Placement.objects.filter(**among).order_by().values_list("resource", "section__course")
    shared = Share.objects.filter(**among, course__isnull=False).values_list("resource", "course")
    courses = defaultdict(list)
    for resource, course in sorted({*placed, *shared}):
        courses[resource].append(course)
    return courses


def _stamp(revision: int, title: str, courses: list[int], names: list[str]) -> int:
    return revision << 32 | zlib.crc32(repr((title, courses, names)).encode())
