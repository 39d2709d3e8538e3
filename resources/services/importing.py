"""Resources, subjects and course sections in bulk. The caller holds the transaction. Nothing is removed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import batched
from typing import Any

from django.db.models import Max
from django.utils import timezone

from accounts.actors import Actor, require_system
from portal.core.bulk import Tally
from portal.core.folder_ids import keys_by_folder_id
from portal.core.tables import fold
from resources.models import Placement, Resource, Section, Subject, Version, Visibility
from resources.models.resources import REACH
from resources.services.changes import announce_change
from resources.services.editing import mirror_version, update_resource
from resources.services.sharing import change_audience

BATCH = 1_000

SubjectPath = tuple[tuple[str, str], ...]  # from the top of the tree: each node's name and Chinese name


@dataclass(frozen=True)
class IncomingResource:
    """`details` are checked fields of `Details`. Without any, it is a placeholder that activity names."""

    folder_id: str
    details: Mapping[str, Any] = field(default_factory=dict)
    owner_id: int | None = None
    visibility: str = ""
    release_at: datetime | None = None
    published_at: datetime | None = None


def placeholder_title(folder_id: str) -> str:
    return f"Resource {folder_id}"


def import_subjects(
    *, actor: Actor, paths: Iterable[SubjectPath], add: bool = True
) -> tuple[dict[SubjectPath, int], Tally]:
    """Either name finds a subject, and a lone name also finds one deeper in the tree. `add` adds the others."""
    require_system(actor)
    below: dict[tuple[int | None, str], int] = {}
    anywhere: dict[str, int] = {}

    def remember(subject: Subject) -> int:
        for name in (fold(name) for name in (subject.name, subject.name_zh) if name):
            below.setdefault((subject.parent_id, name), subject.pk)
            anywhere.setdefault(name, subject.pk)
        return subject.pk

    for subject in Subject.objects.order_by("pk"):
        remember(subject)
    keys, added = {}, 0
    # Longest first, so that a lone name finds the same subject now as in a later import.
    for path in sorted(dict.fromkeys(paths), key=len, reverse=True):
        parent = None
        for name, name_zh in path:
            found = below.get((parent, fold(name))) or (len(path) == 1 and anywhere.get(fold(name)))
            if not found and not add:
                parent = None
                break
            added += not found
            parent = found or remember(Subject.objects.create(parent_id=parent, name=name, name_zh=name_zh))
        if parent:
            keys[path] = parent
    return keys, Tally(added)


def import_resources(
    *, actor: Actor, resources: Sequence[IncomingResource], keys: dict[str, int] | None = None
) -> tuple[list[int], Tally]:
    """Returns their primary keys. New ones are published; known ones get a new version if their row changed.

    A caller that comes back with more passes the portal's `keys` by folder id, to which the new ones are added.
    """
    require_system(actor)
    keys = keys_by_folder_id(Resource.objects.all()) if keys is None else keys
    added: list[int] = []
    outcomes: Counter[str] = Counter()
    for batch in batched(resources, BATCH, strict=False):
        known = {keys[row.folder_id]: row for row in batch if row.folder_id in keys and row.details}
        for resource, changes in _changes({key: row.details for key, row in known.items()}):
            outcomes.update(_update(actor, resource, changes, known[resource.pk]))
        new = _create([row for row in batch if row.folder_id not in keys])
        keys.update(new)
        added += new.values()
    if added:
        announce_change(added)
    return [keys[row.folder_id] for row in resources], Tally(len(added), **outcomes)


def pending_changes(*, actor: Actor, details: Mapping[str, Mapping[str, Any]]) -> dict[str, list[str]]:
    """By folder id, for the resources that are already there: the fields that an import would change."""
    require_system(actor)
    keys = keys_by_folder_id(Resource.objects.all())
    known = [(keys[folder_id], folder_id) for folder_id in details if folder_id in keys]
    pending = {}
    for ids in map(dict, batched(known, BATCH, strict=False)):
        for resource, changes in _changes({key: details[folder_id] for key, folder_id in ids.items()}):
            pending[ids[resource.pk]] = list(changes)
    return pending


def import_placements(*, actor: Actor, placements: Iterable[tuple[int, str, int]]) -> Tally:
    """Each is a course, a section's title and a resource. New ones go after what the course has."""
    require_system(actor)
    sections = {
        (course, title): pk for pk, course, title in Section.objects.values_list("pk", "course", "title")
    }
    last_section = dict(Section.objects.order_by().values_list("course").annotate(Max("position")))
    last_place = dict(Placement.objects.order_by().values_list("section").annotate(Max("position")))
    placed = set(Placement.objects.values_list("section", "resource"))
    new = []
    for course, title, resource in dict.fromkeys(placements):
        if (course, title) not in sections:
            last_section[course] = position = last_section.get(course, -1) + 1
            sections[course, title] = Section.objects.create(
                course_id=course, title=title, position=position
            ).pk
        section = sections[course, title]
        if (section, resource) not in placed:
            last_place[section] = position = last_place.get(section, -1) + 1
            new.append(Placement(section_id=section, resource_id=resource, position=position))
    return Tally(len(Placement.objects.bulk_create(new)))


def _create(rows: list[IncomingResource]) -> dict[str, int]:
    now = timezone.now()
    resources, versions = [], []
    for row in rows:
        created_at = row.published_at or now
        details = row.details or {"title": placeholder_title(row.folder_id)}
        version = Version(number=1, created_at=created_at, **details)
        resource = version.resource = Resource(
            import_id=row.folder_id,
            owner_id=row.owner_id,
            visibility=row.visibility or Visibility.CAMPUS,
            release_at=row.release_at,
            created_at=created_at,
        )
        mirror_version(resource, version)
        resource.updated_at = created_at
        resources.append(resource)
        versions.append(version)
    Resource.objects.bulk_create(resources)
    Version.objects.bulk_create(versions)
    return {row.folder_id: resource.pk for row, resource in zip(rows, resources, strict=True)}


def _differs(details: Resource | Version, name: str, value: object) -> bool:
    """A table's cell has lost the spaces around it, which is no change."""
    stored = getattr(details, name)
    return (stored.strip() if isinstance(stored, str) else stored) != value


def _changes(details: Mapping[int, Mapping[str, Any]]) -> Iterator[tuple[Resource, dict[str, Any]]]:
    """What changed since each resource's last import, so that a repeat does not undo a teacher's own edits."""
    # Only imports save versions without an author. Each resource keeps the last of them.
    imported = Version.objects.filter(resource__in=details, author=None).order_by("number")
    last_imported = {version.resource_id: version for version in imported}
    for resource in Resource.objects.filter(pk__in=details):
        before = last_imported.get(resource.pk, resource)
        changes = {
            name: value
            for name, value in details[resource.pk].items()
            if _differs(before, name, value) and _differs(resource, name, value)
        }
        yield resource, {} if resource.trashed_at else changes


def _update(actor: Actor, resource: Resource, changes: Mapping[str, Any], row: IncomingResource) -> set[str]:
    if resource.trashed_at:
        return {"overruled"}
    outcomes = set()
    was_placeholder = resource.title == placeholder_title(row.folder_id)
    if changes:
        update_resource(actor=actor, resource_id=resource.pk, changes=changes)
        outcomes.add("changed")
    if row.owner_id and resource.owner_id is None:
        Resource.objects.filter(pk=resource.pk).update(owner=row.owner_id)
        announce_change([resource.pk])
        outcomes.add("changed")

    # An import may hide a resource, but never shows one that somebody has hidden.
    audience: dict[str, Any] = {}
    if row.visibility and row.visibility != resource.visibility and resource.is_published:
        if was_placeholder or REACH[row.visibility] < REACH[resource.visibility]:
            audience["visibility"] = row.visibility
        else:
            outcomes.add("overruled")
    if row.release_at and row.release_at > max(timezone.now(), resource.release_at or resource.created_at):
        audience["release_at"] = row.release_at
    if audience:
        change_audience(actor=actor, resource_id=resource.pk, **audience)
        outcomes.add("changed")
    return outcomes
