"""Accounts, trust, study groups and courses in bulk. The caller holds the transaction. Nothing is removed."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError

from accounts.actors import Actor, require, require_system
from accounts.models import Course, Enrolment, Membership, Permission, Role, StudyGroup, Trust, User
from accounts.selectors.people import username_key
from accounts.selectors.roles import grantable_role
from accounts.services.accounts import change_account, managed_accounts
from portal.core import audit, counters
from portal.core.bulk import Tally, insert_like, insert_rows, update_rows
from portal.core.errors import Invalid
from portal.core.folder_ids import keys_by_folder_id

CourseKey = tuple[str, str]  # code and term


def check_username(username: str) -> None:
    _check_field("username", User.normalize_username(username))


def check_profile(profile: Mapping[str, Any]) -> None:
    """Field by field, which is several times quicker than checking a whole `User`."""
    for name in profile.keys() & {"name", "email", "major", "year"}:
        _check_field(name, profile[name])


def _check_field(name: str, value: object) -> None:
    field: Any = User._meta.get_field(name)
    try:
        field.clean(value, None)
    except ValidationError as error:
        raise Invalid(f"{str(value)[:60]!r}: {error.messages[0]}", field=name) from None


def create_accounts(*, actor: Actor, accounts: Sequence[Mapping[str, Any]]) -> list[int]:
    """Each is checked fields of `User`, with a role and a free username. Returns their ids, ascending."""
    require(actor, Permission.MANAGE_ACCOUNTS)
    for role in {account["role_id"] for account in accounts}:
        usernames = [account["username"] for account in accounts if account["role_id"] == role]
        audit.record_each(actor, "account.created", usernames, role=grantable_role(actor, role).pk)
    insert_like(User(password=make_password(None)), accounts)
    keys = _account_keys()
    return sorted(keys[username_key(account["username"])] for account in accounts)


def change_profiles(*, actor: Actor, profiles: Mapping[int, Mapping[str, Any]]) -> None:
    """By user id: checked names, emails, majors and years."""
    usernames = dict(managed_accounts(actor, profiles).values_list("pk", "username"))
    alike = defaultdict(list)
    for pk, profile in profiles.items():
        alike[tuple(profile)].append(pk)
    for fields, ids in alike.items():
        update_rows(User, fields, [(*profiles[pk].values(), pk) for pk in ids])
        audit.record_each(actor, "account.changed", [usernames[pk] for pk in ids], fields=fields)


def import_accounts(
    *,
    actor: Actor,
    accounts: Sequence[tuple[str, Mapping[str, Any]]],
    teachers: Container[str] = (),
    keys: dict[str, int] | None = None,
) -> tuple[list[int], Tally]:
    """Each is a checked username and fields of `User`. Returns their primary keys.

    New accounts have no password and, unless told, are students or else named in `teachers`. An account that
    someone already uses is theirs, and is left as it is. A caller that comes back with more passes the same
    `keys` each time, at first empty, so that only newer accounts are read.
    """
    require_system(actor)
    known = _account_keys(keys)
    new: dict[str, dict[str, Any]] = {}
    updates = {}
    for username, profile in accounts:
        key = username_key(username)
        if key not in known and key not in new:
            role = {"role_id": Role.TEACHER} if username in teachers else {}
            new[key] = {"username": User.normalize_username(username), **role, **profile}
        elif key in known and profile:
            updates[known[key]] = profile
    insert_like(User(password=make_password(None)), new.values())
    outcomes = Counter(
        _update(actor, user, updates[pk]) for pk, user in User.objects.in_bulk(updates).items()
    )
    _account_keys(known)
    tally = Tally(len(new), outcomes["changed"], outcomes["overruled"])
    return [known[username_key(name)] for name, _ in accounts], tally


def _account_keys(known: dict[str, int] | None = None) -> dict[str, int]:
    """Primary keys by username. Accounts that are newer than those `known` are added to them."""
    known = {} if known is None else known
    newer = User.objects.filter(pk__gt=max(known.values(), default=0)).values_list("username", "pk")
    known.update((username_key(name), pk) for name, pk in newer.iterator())
    return known


def _update(actor: Actor, user: User, profile: Mapping[str, Any]) -> str:
    changes = {field: value for field, value in profile.items() if getattr(user, field) != value}
    if not user.is_active:
        changes.pop("is_active", None)  # Only an admin lifts a suspension.
    if not changes:
        return "same"
    if user.last_login or user.has_usable_password():
        return "overruled"
    change_account(actor=actor, user_id=user.pk, role=changes.pop("role_id", None), **changes)
    return "changed"


def import_trust(*, actor: Actor, links: Iterable[tuple[int, int, float]]) -> Tally:
    """Each is who trusts, whom, and how much."""
    require_system(actor)
    weights = {(user, trusted): weight for user, trusted, weight in links if user != trusted}
    changed = [
        Trust(pk=pk, weight=wanted)
        for pk, user, trusted, weight in Trust.objects.values_list(
            "pk", "user", "trusted", "weight"
        ).iterator()
        if (wanted := weights.pop((user, trusted), weight)) != weight
    ]
    Trust.objects.bulk_update(changed, ["weight"], batch_size=500)
    insert_rows(
        Trust, ["user_id", "trusted_id", "weight"], ((*pair, weight) for pair, weight in weights.items())
    )
    return Tally(len(weights), len(changed))


def import_groups(
    *, actor: Actor, members: Sequence[tuple[str, int]], names: Mapping[str, str]
) -> tuple[Tally, Tally]:
    """Each member is a group's id in the folder and a user. A new group's first member owns it."""
    require_system(actor)
    keys = keys_by_folder_id(StudyGroup.objects.all())
    new: dict[str, StudyGroup] = {}
    for group, user in members:
        if group not in keys and group not in new:
            new[group] = StudyGroup(import_id=group, name=names.get(group, group), owner_id=user)
    StudyGroup.objects.bulk_create(new.values())
    keys.update((folder_id, group.pk) for folder_id, group in new.items())
    known = set(Membership.objects.values_list("group", "user"))
    pairs = dict.fromkeys((keys[group], user) for group, user in members)
    joined = Membership.objects.bulk_create(
        Membership(group_id=group, user_id=user) for group, user in pairs if (group, user) not in known
    )
    if joined:
        counters.bump(counters.VISIBILITY)
    return Tally(len(new)), Tally(len(joined))


def import_courses(
    *, actor: Actor, courses: Mapping[CourseKey, Mapping[str, str]]
) -> tuple[dict[CourseKey, int], Tally]:
    """A course that has only been named by its code takes its name and description when they come."""
    require_system(actor)
    known = {(course.code, course.term): course for course in Course.objects.all()}
    added = changed = overruled = 0
    for (code, term), details in courses.items():
        course = known.get((code, term))
        if course is None:
            known[code, term] = Course.objects.create(code=code, term=term, **{"name": code, **details})
            added += 1
        elif any(getattr(course, field) != value for field, value in details.items()):
            if course.name == code and not course.description:
                changed += Course.objects.filter(pk=course.pk).update(**details)
            else:
                overruled += 1
    return {key: course.pk for key, course in known.items()}, Tally(added, changed, overruled)


def import_enrolments(*, actor: Actor, enrolments: Iterable[tuple[int, int, bool]]) -> Tally:
    """Each is a course, a user, and whether they teach it."""
    require_system(actor)
    wanted = {(course, user): is_teacher for course, user, is_teacher in enrolments}
    overruled = sum(
        wanted.pop((course, user), is_teacher) != is_teacher
        for course, user, is_teacher in Enrolment.objects.values_list(
            "course", "user", "is_teacher"
        ).iterator()
    )
    Enrolment.objects.bulk_create(
        Enrolment(course_id=course, user_id=user, is_teacher=is_teacher)
        for (course, user), is_teacher in wanted.items()
    )
    if wanted:
        counters.bump(counters.VISIBILITY)
    return Tally(len(wanted), overruled=overruled)
