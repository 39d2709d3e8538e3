"""Creating resources and saving versions of them."""

from collections.abc import Mapping
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.actors import Actor, active_user, can, require
from accounts.models import Permission
from portal.core import audit
from portal.core.errors import Conflict, Invalid
from portal.core.markdown import summarise
from portal.core.models import SiteSettings
from portal.core.validation import validate
from resources.models import Resource, ShelfEntry, Version
from resources.selectors.audience import Audience, has_readers
from resources.selectors.reports import taken_down_with
from resources.selectors.resources import get_editable, get_version
from resources.services.changes import announce_change, lock_resources
from resources.services.notifications import notify
from resources.services.sharing import apply_audience, change_audience
from resources.services.storing import store_upload


def create_resource(
    *, actor: Actor, details: Mapping[str, Any], audience: Audience, upload: File | None = None
) -> Resource:
    """`details` are fields of `Details`; only the title is needed."""
    require(actor, Permission.TEACH)
    version = checked_version(Version(number=1, author=active_user(actor), **details))
    if upload is not None:
        _assign(version, store_upload(actor=actor, upload=upload))
    with transaction.atomic():
        resource = Resource(owner=version.author, is_published=False)
        mirror_version(resource, version)
        resource.save()
        apply_audience(actor, resource, audience)
        _submit(actor, resource, version)
        audit.record(actor, "resource.created", resource)
    return resource


def update_resource(
    *,
    actor: Actor,
    resource_id: int,
    changes: Mapping[str, Any],
    upload: File | None = None,
    audience_changes: Mapping[str, Any] | None = None,
    expected_version: int | None = None,
    note: str = "",
    restores: int | None = None,
) -> Resource:
    """Save the newest version with these changes as a new one. Where nothing differs, nothing is saved.

    `expected_version` is the newest one that the editor has seen; if someone has saved since, it refuses.
    """
    stored = {}
    if upload is not None:
        get_editable(actor, resource_id)
        stored = store_upload(actor=actor, upload=upload)
    with transaction.atomic():
        lock_resources([resource_id])
        resource = get_editable(actor, resource_id)  # Storing takes long enough to lose the right meanwhile.
        latest = resource.versions.get(number=resource.latest_version)
        if expected_version is not None and expected_version != latest.number:
            message = _("%(name)s saved version %(number)d while you were editing.")
            raise Conflict(message % {"name": latest.author or _("Someone"), "number": latest.number})
        version = Version(
            number=latest.number + 1,
            author=active_user(actor),
            note=note,
            restores=restores,
            **latest.details(),
        )
        _assign(version, {**changes, **stored})
        if checked_version(version).details() != latest.details() or latest.state == Version.State.RETURNED:
            _submit(actor, resource, version)
            audit.record(actor, "resource.edited", resource, version=version.number)
        if audience_changes:
            return change_audience(actor=actor, resource_id=resource_id, **audience_changes)
    return resource


def restore_version(
    *, actor: Actor, resource_id: int, number: int, expected_version: int | None = None
) -> Resource:
    """Bring an earlier version back, as a new one."""
    earlier = get_version(actor, get_editable(actor, resource_id), number)
    return update_resource(
        actor=actor,
        resource_id=resource_id,
        changes=earlier.details(),
        expected_version=expected_version,
        restores=number,
    )


@transaction.atomic
def withdraw_version(*, actor: Actor, resource_id: int, number: int, withdrawn: bool) -> None:
    """Keep an earlier version from readers, or show it to them again."""
    resource = get_editable(actor, resource_id)
    version = get_version(actor, resource, number)
    if number >= resource.live_version:
        raise Invalid(_("Only earlier versions can be hidden. Save a new version first."))
    version.is_withdrawn = withdrawn
    version.save(update_fields=["is_withdrawn"])
    audit.record(actor, "version.withdrawn" if withdrawn else "version.shown", resource, version=number)


def publish(resource: Resource, version: Version) -> None:
    """Make a version the live one. The caller has checked the right to, and holds the resource's row."""
    version.state = Version.State.APPROVED
    version.save()
    mirror_version(resource, version)
    resource.is_published = True
    resource.save()
    announce_change([resource.pk])
    if version.number > 1:
        if not has_readers(resource):  # Whoever gets to read it later must not find what was taken out.
            resource.versions.filter(number__lt=version.number).update(is_withdrawn=True)
        following = ShelfEntry.objects.filter(resource=resource).exclude(planned=False, favourite=False)
        readers = following.exclude(user=version.author).values_list("user", flat=True)
        notify(readers, gettext_noop("“%(title)s” has a new version."), resource=resource)


def _submit(actor: Actor, resource: Resource, version: Version) -> None:
    if version.file_id != resource.file_id or version.number == 1:
        _refuse_if_taken_down(actor, resource, version)
    resource.versions.filter(state=Version.State.PENDING).update(state=Version.State.SUPERSEDED)
    resource.latest_version = version.number
    version.resource = resource
    if can(actor, Permission.MANAGE_RESOURCES) or not SiteSettings.current().review_required:
        publish(resource, version)
        return
    version.state = Version.State.PENDING
    version.save()
    if not resource.is_published:
        mirror_version(resource, version)
    resource.save()
    announce_change([resource.pk])


def _refuse_if_taken_down(actor: Actor, resource: Resource, version: Version) -> None:
    if version.file and (other := taken_down_with(actor, version.file).exclude(pk=resource.pk).first()):
        message = _(
            "This file is in “%(title)s”, which a moderator has taken down, so it cannot be added again."
        )
        raise Invalid(message % {"title": other}, field="file")


def mirror_version(resource: Resource, version: Version) -> None:
    _assign(resource, version.details())
    resource.summary = summarise(version.description or version.body)
    resource.live_version, resource.updated_at = version.number, timezone.now()


def _assign(row: Resource | Version, values: Mapping[str, Any]) -> None:
    for field, value in values.items():
        setattr(row, field, value)


def checked_version(version: Version) -> Version:
    version.title = " ".join(version.title.split())
    # Browsers send line ends as CRLF, which would make an untouched text look edited.
    version.description, version.body = (
        text.replace("\r\n", "\n") for text in (version.description, version.body)
    )
    version.tags = list({tag.strip().casefold(): tag.strip() for tag in version.tags if tag.strip()}.values())
    validate(version, exclude=["resource", "author", "file"])
    return version
