"""One change to many resources, made through the same services as a change to one."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.selectors.courses import get_run_course
from portal.core.errors import Conflict, DomainError, Invalid, TooLarge
from portal.core.undo import Reversal, reversal
from resources.models import Visibility
from resources.selectors.audience import audience_of, fields_from_json, fields_to_json
from resources.selectors.outline import get_run_section
from resources.selectors.resources import get_controlled, get_editable, get_resource, get_version, may_control
from resources.services.editing import restore_version, update_resource
from resources.services.sections import place_resources, remove_placements
from resources.services.sharing import change_audience
from resources.services.trash import restore_from_trash, trash_resource

MOST_AT_ONCE = 500

Ids = Mapping[str, frozenset[int]]  # by field of `Audience`: courses, groups, readers or editors


@dataclass(frozen=True)
class Outcome:
    done: list[int]
    skipped: dict[int, str]  # each with the reason
    undo: str


def edit_many(
    *,
    actor: Actor,
    resource_ids: Collection[int],
    changes: Mapping[str, Any],
    add_tags: Collection[str] = (),
    remove_tags: Collection[str] = (),
    note: str = "",
) -> Outcome:
    """Each resource that this changes gets a new version."""
    _require_something(changes, add_tags, remove_tags)
    unwanted = {tag.casefold() for tag in remove_tags}

    def edit(pk: int) -> dict[str, Any]:
        resource = get_editable(actor, pk)
        latest = get_version(actor, resource, resource.latest_version)
        tags = [*(tag for tag in latest.tags if tag.casefold() not in unwanted), *add_tags]
        saved = update_resource(
            actor=actor,
            resource_id=pk,
            changes={**changes, "tags": tags},
            expected_version=latest.number,
            note=note,
        )
        return {"number": latest.number, "expected_version": saved.latest_version}

    return _each(actor, resource_ids, edit, _restore_versions)


def share_many(
    *, actor: Actor, resource_ids: Collection[int], changes: Mapping[str, Any], add: Ids, remove: Ids
) -> Outcome:
    """`changes` may set the visibility and the release time. Whatever is not named stays as each resource has it."""
    _require_something(changes, *add.values(), *remove.values())

    def share(pk: int) -> dict[str, Any]:
        before, nobody = vars(audience_of(get_controlled(actor, pk))), frozenset[int]()
        lists = {
            name: (before[name] | add.get(name, nobody)) - remove.get(name, nobody)
            for name in {*add, *remove}
        }
        after = {name: value for name, value in {**changes, **lists}.items() if value != before[name]}
        if after:
            change_audience(actor=actor, resource_id=pk, **after)
        return fields_to_json({name: before[name] for name in after})

    return _each(actor, resource_ids, share, _restore_audiences)


def share_with_class(*, actor: Actor, course_id: int, resource_ids: Collection[int]) -> Outcome:
    get_run_course(actor, course_id)
    return share_many(
        actor=actor, resource_ids=resource_ids, changes={}, add={"courses": frozenset([course_id])}, remove={}
    )


def place_many(
    *, actor: Actor, resource_ids: Collection[int], section_id: int, share: bool = False
) -> Outcome:
    """With `share`, the actor's restricted ones are also shared with the section's course."""
    course_id = get_run_section(actor, section_id).course_id

    def place(pk: int) -> dict[str, Any]:
        resource = get_resource(actor, pk)
        is_new = place_resources(actor=actor, section_id=section_id, resource_ids=[pk])
        step: dict[str, Any] = {"section_id": section_id} if is_new else {}
        if share and resource.visibility == Visibility.PRIVATE and may_control(actor, resource):
            courses = audience_of(resource).courses
            change_audience(actor=actor, resource_id=pk, courses=courses | {course_id})
            step["courses"] = sorted(courses)
        return step

    return _each(actor, resource_ids, place, _take_out)


def trash_many(*, actor: Actor, resource_ids: Collection[int]) -> Outcome:
    def trash(pk: int) -> dict[str, Any]:
        trash_resource(actor=actor, resource_id=pk)
        return {}

    return _each(actor, resource_ids, trash, _bring_back)


def check_selection(resource_ids: Collection[int]) -> None:
    if not resource_ids:
        raise Invalid(_("Tick the resources first."))
    if len(resource_ids) > MOST_AT_ONCE:
        raise TooLarge(_("Change at most %(count)d resources at a time.") % {"count": MOST_AT_ONCE})


def _each(
    actor: Actor, resource_ids: Collection[int], change: Callable[[int], dict[str, Any]], reverse: Reversal
) -> Outcome:
    """`change` returns what `reverse` needs to know about one resource."""
    check_selection(resource_ids)
    steps, refusals = _attempt(dict.fromkeys(resource_ids), change)
    skipped = {pk: error.message for pk, error in refusals.items()}
    return Outcome(list(steps), skipped, reverse.token(actor, steps=list(steps.items())))


def _attempt(
    ids: Iterable[int], change: Callable[[int], Any]
) -> tuple[dict[int, Any], dict[int, DomainError]]:
    """A transaction each, so that one refusal spares the rest and other people's writes are not held up."""
    results, refusals = {}, {}
    for pk in ids:
        try:
            with transaction.atomic():
                results[pk] = change(pk)
        except DomainError as error:
            refusals[pk] = error
    if refusals and not results:
        raise next(iter(refusals.values()))
    return results, refusals


def _reverse_each(steps: list, change: Callable[[int, dict[str, Any]], object]) -> None:
    by_id = dict(steps)
    if refusals := _attempt(by_id, lambda pk: change(pk, by_id[pk]))[1]:
        message = _("Undone, except for %(count)d that changed in the meantime.")
        raise Conflict(message % {"count": len(refusals)})


@reversal
def _restore_versions(actor: Actor, steps: list) -> None:
    _reverse_each(steps, lambda pk, step: restore_version(actor=actor, resource_id=pk, **step))


@reversal
def _restore_audiences(actor: Actor, steps: list) -> None:
    def restore(pk: int, step: dict[str, Any]) -> None:
        change_audience(actor=actor, resource_id=pk, **fields_from_json(step))

    _reverse_each([(pk, step) for pk, step in steps if step], restore)


@reversal
def _take_out(actor: Actor, steps: list) -> None:
    def take_out(pk: int, step: dict[str, Any]) -> None:
        if "section_id" in step:
            remove_placements(actor=actor, section_id=step["section_id"], resource_ids=[pk])
        if "courses" in step:
            change_audience(actor=actor, resource_id=pk, courses=frozenset(step["courses"]))

    _reverse_each(steps, take_out)


@reversal
def _bring_back(actor: Actor, steps: list) -> None:
    _reverse_each(steps, lambda pk, _step: restore_from_trash(actor=actor, resource_id=pk))


def _require_something(*changes: Collection) -> None:
    if not any(changes):
        raise Invalid(_("Choose at least one thing to change."))
