"""Planning and applying a roster. Refused rows are left out; the others are applied together."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor, active_user, can_all, require
from accounts.models import Enrolment, Permission, Role, User
from accounts.selectors.audiences import courses_run_by
from accounts.selectors.people import accounts, username_key, verified_emails
from accounts.services import importing
from accounts.services.accounts import change_standing
from accounts.services.courses import MOST_AT_ONCE, enrol
from portal.core import audit
from portal.core.errors import Invalid
from portal.core.tables import Table, fold
from portal.core.tables.cells import id_reader
from portal.folder.layout import ROLES, by_spelling
from portal.imports.plans import Line, Outcome, Plan
from portal.imports.roster_rows import courses_in, is_total, profile_in
from portal.imports.welcome import ask_for_welcome_mail

PROFILE = ("name", "email", "major", "year")
FEW_LEAVERS = 10  # so many may outnumber the rows of a tiny campus


@dataclass(frozen=True)
class Applied:
    plan: Plan
    new_ids: list[int]


def plan_roster(*, actor: Actor, table: Table, suspend_leavers: bool = False) -> Plan:
    """Leavers are the active students whom the roster does not list."""
    require(actor, Permission.MANAGE_ACCOUNTS)
    planner = _Planner(actor, table)
    lines = []
    for row, cells in table.records():
        if is_total(cells):
            continue
        line = Line(row, cells["username"])
        try:
            planner.plan(line, cells)
        except Invalid as refusal:
            line.refuse(refusal, table)
        lines.append(line)
    return Plan(lines + (planner.leavers(len(lines)) if suspend_leavers else []))


@transaction.atomic
def apply_roster(*, actor: Actor, table: Table, suspend_leavers: bool = False, mail: bool = False) -> Applied:
    """With `mail`, each new user who has an address is sent a link to set a password."""
    plan = plan_roster(actor=actor, table=table, suspend_leavers=suspend_leavers)
    if not plan.has_work:
        return Applied(plan, [])
    enrolments, standings, profiles = defaultdict(list), defaultdict(list), {}
    for line in plan.lines:
        for course in line.changes.pop("courses", ()):
            enrolments[course].append(line.subject)
    new_ids = importing.create_accounts(
        actor=actor, accounts=[line.changes for line in plan.having(Outcome.ADD)]
    )
    for line in plan.having(Outcome.CHANGE, Outcome.SUSPEND):
        standings[line.changes.pop("role_id", None), line.changes.pop("is_active", None)].append(line.key)
        if line.changes:
            profiles[line.key] = line.changes
    importing.change_profiles(actor=actor, profiles=profiles)
    # New admins first, so that there is one all along.
    for role, is_active in sorted(
        standings.keys() - {(None, None)}, key=lambda to: (to[0] != Role.ADMIN, not to[1])
    ):
        change_standing(actor=actor, user_ids=standings[role, is_active], role=role, is_active=is_active)
    for (course, teaches), usernames in enrolments.items():
        for start in range(0, len(usernames), MOST_AT_ONCE):
            enrol(
                actor=actor,
                course_id=course,
                usernames=usernames[start : start + MOST_AT_ONCE],
                as_teachers=teaches,
                even_unchecked=True,  # The plan has refused those whom the roster does not identify.
            )
    if mail:
        ask_for_welcome_mail(new_ids)
    audit.record(
        actor, "roster.imported", table.name, **{outcome.value: count for outcome, count in plan.counts}
    )
    return Applied(plan, new_ids)


class _Planner:
    def __init__(self, actor: Actor, table: Table) -> None:
        self.actor, self.read_id = active_user(actor), id_reader(table.column("username").values)
        fields = ("pk", "username", *PROFILE, "role_id", "is_active", "is_self_registered")
        self.accounts: dict[str, Any] = {
            username_key(user["username"]): user for user in accounts(actor).values(*fields)
        }
        self.verified_emails = verified_emails(actor)
        self.admins = {key for key, user in self.accounts.items() if _is_admin(user)}
        self.roles = Role.objects.in_bulk()
        self.role_spellings = by_spelling({name: ROLES.get(name, ()) for name in self.roles})
        self.grantable = {name for name, role in self.roles.items() if can_all(actor, role.permissions)}
        # Of a code's terms, the newest.
        self.courses = {
            fold(code): pk for code, pk in courses_run_by(actor).order_by("pk").values_list("code", "pk")
        }
        self.enrolled = _enrolled() if any(key.startswith("course") for key in table.columns) else set()
        self.first_rows: dict[str, int | None] = {}
        self.named = 0

    def plan(self, line: Line, cells: Mapping[str, str]) -> None:
        key = self._username_key(line)
        known = self.accounts.get(key)
        profile = profile_in(cells, self.role_spellings)
        if known and self.verified_emails.get(known["pk"]) == profile.get("email", "").lower():
            known["is_self_registered"] = False
        stated_role = profile.get("role_id") or (known and known["role_id"])
        courses = courses_in(cells, is_teacher=stated_role == Role.TEACHER)
        role = stated_role or (Role.TEACHER if any(courses.values()) else Role.STUDENT)
        if known:
            line.key, line.subject = known["pk"], known["username"]
            changes = {field: value for field, value in profile.items() if known[field] != value}
        else:
            line.subject = User.normalize_username(line.subject)
            changes = profile | {"role_id": role}
        importing.check_profile(changes)
        line.notes = [self._describe(field, value, known) for field, value in changes.items()]
        if not profile.get("is_active", not known or known["is_active"]):
            if "is_active" not in profile:
                line.warn(_("This account stays suspended."))
        elif joining := self._joining(line, courses, role):
            changes["courses"] = joining
        if changes:
            self._check_rights(key, known, role, changes)
            line.outcome = Outcome.CHANGE if known else Outcome.ADD
            line.changes = changes if known else changes | {"username": line.subject}

    def leavers(self, rows: int) -> list[Line]:
        if not rows or self.named < rows:
            raise Invalid(_("Leavers can be suspended only when every row has a readable username."))
        leavers = [
            Line(
                None,
                user["username"],
                Outcome.SUSPEND,
                [user["name"]],
                key=user["pk"],
                changes={"is_active": False},
            )
            for key, user in self.accounts.items()
            if user["role_id"] == Role.STUDENT and user["is_active"] and key not in self.first_rows
        ]
        if len(leavers) > max(rows, FEW_LEAVERS):
            message = _(
                "This would suspend %(count)d students, more than the file lists. "
                "Use the whole campus’s roster, or suspend them under Accounts."
            )
            raise Invalid(message % {"count": len(leavers)})
        return leavers

    def _username_key(self, line: Line) -> str:
        try:
            importing.check_username(self.read_id(line.subject))
        except Invalid as refusal:
            raise Invalid(refusal.message, field="username") from None
        self.named += 1
        key = username_key(line.subject)
        if (first := self.first_rows.setdefault(key, line.row)) != line.row:
            raise Invalid(_("This account is already in row %(row)d.") % {"row": first}, field="username")
        return key

    def _joining(self, line: Line, courses: Mapping[str, bool], role: str) -> list[tuple[int, bool]]:
        joining = []
        for code, teaches in courses.items():
            course = self.courses.get(fold(code))
            if course is None:
                line.warn(
                    _("Not enrolled in %(code)s: you run no course with that code.") % {"code": code[:60]}
                )
            elif teaches and Permission.TEACH not in self.roles[role].permissions:
                raise Invalid(
                    _("Teaching %(code)s needs a teacher’s role. Add a role column.") % {"code": code}
                )
            elif not {(course, line.key, teaches), (course, line.key, True)} & self.enrolled:
                joining.append((course, teaches))
                line.notes.append(
                    (_("Teaches %(code)s") if teaches else _("Joins %(code)s")) % {"code": code}
                )
        return joining

    def _check_rights(
        self, key: str, known: Mapping[str, Any] | None, role: str, changes: Mapping[str, Any]
    ) -> None:
        for name in {role, known["role_id"] if known else role} - self.grantable:
            raise Invalid(
                _("The role “%(role)s” may do things that yours may not.") % {"role": self.roles[name]}
            )
        if known and known["is_self_registered"]:
            raise Invalid(
                _("Its owner chose this username. Check who it is, and say so on the account’s page.")
            )
        if (
            known
            and self.actor
            and known["pk"] == self.actor.pk
            and changes.keys() & {"role_id", "is_active"}
        ):
            raise Invalid(_("A roster cannot change your own role or suspend you."))
        if _is_admin({"is_active": True, **(known or {}), **changes}):
            self.admins.add(key)
        elif self.admins == {key}:
            raise Invalid(_("This is the last admin. Make someone else an admin first."))
        else:
            self.admins.discard(key)

    def _describe(self, field: str, value: Any, known: Mapping[str, Any] | None) -> str:
        if field == "is_active":
            return _("Active") if value else _("Suspended")
        old = known[field] if known else None
        if field == "role_id":
            old, value = self.roles.get(old or ""), self.roles[value]
        label: Any = User._meta.get_field(field)
        return f"{label.verbose_name}: {old} → {value}" if old else f"{label.verbose_name}: {value}"


def _is_admin(user: Mapping[str, Any]) -> bool:
    return bool(user["role_id"] == Role.ADMIN and user["is_active"])


def _enrolled() -> set[tuple[int, int, bool]]:
    return set(Enrolment.objects.values_list("course", "user", "is_teacher"))
