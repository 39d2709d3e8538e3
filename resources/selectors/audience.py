"""Who a resource is for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from resources.models import Resource, Share, Visibility


@dataclass(frozen=True)
class Audience:
    """Courses, groups and people are ids."""

    visibility: str = Visibility.CAMPUS
    release_at: datetime | None = None
    courses: frozenset[int] = frozenset()
    groups: frozenset[int] = frozenset()
    readers: frozenset[int] = frozenset()
    editors: frozenset[int] = frozenset()


def new_audience(named: Mapping[str, Any], course: int | None = None) -> Audience:
    """Without a visibility, a new resource is for those named, or else its course, or else the campus."""
    if "visibility" in named:
        return Audience(**named)
    if any(named.get(name) for name in ("courses", "groups", "readers")):
        return Audience(Visibility.PRIVATE, **named)
    if course:
        return replace(Audience(Visibility.PRIVATE, **named), courses=frozenset([course]))
    return Audience(**named)


def fields_to_json(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Some fields of `Audience`, for a job, an undo token or the audit log."""
    plain = {name: sorted(value) if isinstance(value, frozenset) else value for name, value in fields.items()}
    return plain | ({"release_at": fields["release_at"].isoformat()} if fields.get("release_at") else {})


def fields_from_json(plain: Mapping[str, Any]) -> dict[str, Any]:
    fields = {name: frozenset(value) if isinstance(value, list) else value for name, value in plain.items()}
    return fields | (
        {"release_at": datetime.fromisoformat(plain["release_at"])} if plain.get("release_at") else {}
    )


def audience_of(resource: Resource) -> Audience:
    shares = list(resource.shares.all())
    return Audience(
        visibility=resource.visibility,
        release_at=resource.release_at,
        courses=frozenset(share.course_id for share in shares if share.course_id),
        groups=frozenset(share.group_id for share in shares if share.group_id),
        readers=frozenset(share.user_id for share in shares if share.user_id and not share.can_edit),
        editors=frozenset(share.user_id for share in shares if share.user_id and share.can_edit),
    )


def people_sharing(resource: Resource) -> QuerySet[Share]:
    """Its co-editors, then its chosen readers."""
    return resource.shares.exclude(user=None).select_related("user__role").order_by("-can_edit", "user__name")


def has_readers(resource: Resource) -> bool:
    """Whether anyone but its editors and the teachers of its courses can see it now."""
    readers = (
        Q(user__isnull=False, can_edit=False)
        | Q(group__isnull=False)
        | Q(course__enrolments__is_teacher=False)
    )
    is_open = resource.visibility != Visibility.PRIVATE
    return resource.is_released and (is_open or resource.shares.filter(readers).exists())
