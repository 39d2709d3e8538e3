"""Who may see a resource, and who owns it."""

from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.actors import Actor, can
from accounts.models import Permission
from accounts.selectors.audiences import courses_run_by, groups_reached_by
from accounts.selectors.people import get_person, people
from portal.core import audit
from portal.core.errors import Invalid
from resources.models import Resource, Share, Visibility
from resources.models.resources import REACH
from resources.selectors.audience import Audience, audience_of, fields_to_json
from resources.selectors.resources import get_controlled
from resources.services.changes import announce_change, lock_resources
from resources.services.notifications import notify


@transaction.atomic
def change_audience(*, actor: Actor, resource_id: int, **changes: Any) -> Resource:
    """`changes` are fields of `Audience`; the others stay as they are."""
    resource = _locked(actor, resource_id)
    apply_audience(actor, resource, replace(audience_of(resource), **changes))
    announce_change([resource.pk])
    audit.record(actor, "resource.shared", resource, **fields_to_json(changes))
    return resource


@transaction.atomic
def share_with_person(*, actor: Actor, resource_id: int, user_id: int, access: str) -> None:
    """`access` is "read", "edit" or "none"."""
    now, person = audience_of(_locked(actor, resource_id)), {user_id}
    change_audience(
        actor=actor,
        resource_id=resource_id,
        readers=now.readers | person if access == "read" else now.readers - person,
        editors=now.editors | person if access == "edit" else now.editors - person,
    )


@transaction.atomic
def transfer_resource(*, actor: Actor, resource_id: int, user_id: int) -> Resource:
    """The former owner stays on as a co-editor, until the new one decides otherwise."""
    resource, heir = _locked(actor, resource_id), get_person(actor, user_id)
    if not can(heir, Permission.TEACH):
        raise Invalid(_("%(name)s cannot own resources. Choose a teacher.") % {"name": heir})
    if resource.owner_id:
        resource.shares.update_or_create(user_id=resource.owner_id, defaults={"can_edit": True})
    resource.shares.filter(user=heir).delete()
    resource.owner = heir
    resource.save(update_fields=["owner"])
    announce_change([resource.pk])
    notify([heir.pk], gettext_noop("You are now the owner of “%(title)s”."), resource=resource)
    audit.record(actor, "resource.transferred", resource, to=heir.username)
    return resource


def apply_audience(actor: Actor, resource: Resource, audience: Audience) -> None:
    """The caller has checked the right to, and announces the change."""
    before = audience_of(resource)
    editors = audience.editors - {resource.owner_id}
    readers = audience.readers - editors - {resource.owner_id}
    if audience.visibility not in REACH:
        raise Invalid(_("Choose private, campus or public."), field="visibility")
    if not _all_among(audience.courses - before.courses, courses_run_by(actor)):
        raise Invalid(_("You can share only with courses that you teach."), field="courses")
    if not _all_among(audience.groups - before.groups, groups_reached_by(actor)):
        raise Invalid(_("You can share only with your own or your students’ study groups."), field="groups")
    if not _all_among((readers | editors) - before.readers - before.editors, people(actor)):
        raise Invalid(_("One of these people has no active account."), field="readers")

    if _is_wider(audience, before):
        # A draft may hold what was taken out before sharing, such as the answers.
        resource.versions.filter(number__lt=resource.live_version).update(is_withdrawn=True)
    resource.visibility, resource.release_at = audience.visibility, audience.release_at
    resource.save(update_fields=["visibility", "release_at"])
    resource.shares.all().delete()
    Share.objects.bulk_create(
        [Share(resource=resource, course_id=course) for course in audience.courses]
        + [Share(resource=resource, group_id=group) for group in audience.groups]
        + [Share(resource=resource, user_id=user, can_edit=user in editors) for user in readers | editors]
    )
    notify(editors - before.editors, gettext_noop("You can now edit “%(title)s”."), resource=resource)
    notify(readers - before.readers, gettext_noop("“%(title)s” was shared with you."), resource=resource)


def _locked(actor: Actor, resource_id: int) -> Resource:
    lock_resources([resource_id])
    return get_controlled(actor, resource_id)


def _all_among(ids: frozenset[int], allowed: QuerySet) -> bool:
    return not ids or allowed.filter(pk__in=ids).count() == len(ids)


def _is_wider(after: Audience, before: Audience) -> bool:
    """Whether someone could read it afterwards who could not before."""
    if REACH[after.visibility] > REACH[before.visibility]:
        return True
    if before.release_at and before.release_at > timezone.now():
        return True
    added = after.courses - before.courses or after.groups - before.groups or after.readers - before.readers
    return before.visibility == Visibility.PRIVATE and bool(added)
