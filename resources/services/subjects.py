"""Editing the subject tree."""

from typing import Any

from django.db import transaction
from django.db.models import ManyToManyRel
from django.utils.translation import gettext as _

from accounts.actors import Actor, require
from accounts.models import Permission
from portal.core import audit, counters
from portal.core.errors import Invalid
from portal.core.validation import validate
from resources.models import Resource, Subject, Version
from resources.selectors.subjects import SubjectTree
from resources.services.changes import announce_change

MOST_LEVELS = 8


@transaction.atomic
def add_subject(*, actor: Actor, name: str, name_zh: str = "", parent_id: int | None = None) -> Subject:
    subject = _saved(_held_tree(actor), Subject(name=name, name_zh=name_zh, parent_id=parent_id))
    audit.record(actor, "subject.added", subject)
    return subject


@transaction.atomic
def change_subject(*, actor: Actor, subject_id: int, **changes: Any) -> Subject:
    """`changes` are `name`, `name_zh` and `parent_id`."""
    tree = _held_tree(actor)
    subject = tree.get(subject_id)
    if changes.get("parent_id") in tree.branch(subject_id):
        raise Invalid(
            _("A subject cannot be moved into itself or into one of its own parts."), field="parent"
        )
    for field, value in changes.items():
        setattr(subject, field, value)
    audit.record(actor, "subject.changed", _saved(tree, subject))
    announce_change(_resources_under(tree, subject_id))
    return subject


@transaction.atomic
def merge_subject(*, actor: Actor, subject_id: int, into: int) -> Subject:
    """Its resources and its parts go to the other subject. Parts of the same name become one."""
    tree = _held_tree(actor)
    subject = tree.get(subject_id)
    if into not in tree.by_id or into in tree.branch(subject_id):
        raise Invalid(_("Choose a subject that is not this one or one of its parts."), field="into")
    _check_depth(tree, subject_id, len(tree.path(into)))
    audit.record(actor, "subject.merged", subject, into=into)
    changed = _resources_under(tree, subject_id)
    _dissolve(subject, into)
    announce_change(changed)
    return tree.by_id[into]


@transaction.atomic
def remove_subject(*, actor: Actor, subject_id: int) -> int | None:
    """Its resources and its parts go to its parent, whose id is returned. At the top, resources get no subject."""
    tree = _held_tree(actor)
    subject = tree.get(subject_id)
    audit.record(actor, "subject.removed", subject)
    changed = _resources_under(tree, subject_id)
    _dissolve(subject, subject.parent_id)
    announce_change(changed)
    return subject.parent_id


def _held_tree(actor: Actor) -> SubjectTree:
    require(actor, Permission.MANAGE_PORTAL)
    counters.bump("subjects")  # Its row stays locked, so two moves cannot make a cycle between them.
    return SubjectTree()


def _saved(tree: SubjectTree, subject: Subject) -> Subject:
    subject.name, subject.name_zh = (" ".join(name.split()) for name in (subject.name, subject.name_zh))
    if subject.parent_id and subject.parent_id not in tree.by_id:
        raise Invalid(_("There is no such subject."), field="parent")
    validate(subject)
    if _namesake(subject, subject.parent_id):
        raise Invalid(_("There is already a subject of this name here. You can merge the two."), field="name")
    _check_depth(tree, subject.pk, len(tree.path(subject.parent_id)) + 1)
    subject.save()
    return subject


def _check_depth(tree: SubjectTree, subject_id: int | None, level: int) -> None:
    below = max((depth + 1 for _part, depth in tree.walk(subject_id)), default=0) if subject_id else 0
    if level + below > MOST_LEVELS:
        raise Invalid(_("The tree can have at most %(count)d levels.") % {"count": MOST_LEVELS})


def _namesake(subject: Subject, parent_id: int | None) -> Subject | None:
    siblings = Subject.objects.filter(parent=parent_id).exclude(pk=subject.pk)
    return next((each for each in siblings if each.name.casefold() == subject.name.casefold()), None)


def _dissolve(subject: Subject, heir_id: int | None) -> None:
    # Nameless from here on, so that a part of the same name is not merged into what is about to go.
    Subject.objects.filter(pk=subject.pk).update(name="")
    for part in subject.children.all():
        if namesake := _namesake(part, heir_id):
            _dissolve(part, namesake.pk)
        else:
            Subject.objects.filter(pk=part.pk).update(parent=heir_id)
    # Versions too: the next edit starts from the newest one, and a restore from any.
    for model in (Resource, Version):
        model.objects.filter(subject=subject).update(subject=heir_id)
    if heir_id:
        _hand_over_choices(subject, heir_id)
    subject.delete()


def _hand_over_choices(subject: Subject, heir_id: int) -> None:
    """Sets of subjects that the apps above keep, such as a student's interests, follow it to its heir."""
    for relation in Subject._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToManyRel):
            name = relation.field.name
            for holder in relation.field.model._default_manager.filter(**{name: subject}):
                getattr(holder, name).add(heir_id)


def _resources_under(tree: SubjectTree, subject_id: int) -> list[int]:
    return list(Resource.objects.filter(subject__in=tree.branch(subject_id)).values_list("pk", flat=True))
