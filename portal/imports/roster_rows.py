"""A roster's columns, Moodle's among them, and what one row says about a person."""

import re
from collections.abc import Mapping
from typing import Any
from unicodedata import normalize

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.models import Role
from portal.core.errors import Invalid
from portal.core.phrases import listed
from portal.core.tables import Limits, Table, fold
from portal.core.tables.cells import NO_VALUE, PLAIN_NUMBER
from portal.folder.layout import COURSE, FILES, ROLES, STATUSES, TOTALS, by_spelling
from portal.folder.reading import split_list
from portal.imports.plans import Wanted

LIMITS = Limits(rows=50_000)

_USERS = FILES["users"].columns
COLUMNS = {
    "username": Wanted(
        gettext_lazy("Username"),
        ("login", "账号", "工号", *_USERS["username"], "student number", "idnumber", "id"),
    ),
    "name": Wanted(gettext_lazy("Full name"), (*_USERS["name"], "student name", "学生姓名")),
    "firstname": Wanted(gettext_lazy("Given name"), ("given name", "名")),
    "lastname": Wanted(gettext_lazy("Family name"), ("family name", "surname", "姓")),
    "email": Wanted(gettext_lazy("Email"), (*_USERS["email"], "mail", "电子邮箱")),
    "role": Wanted(gettext_lazy("Role"), (*_USERS["role"], "身份")),
    "major": Wanted(gettext_lazy("Major"), (*_USERS["major"], "programme", "department", "院系", "学院")),
    "year": Wanted(gettext_lazy("Year of study"), (*_USERS["year"], "year of study")),
    "status": Wanted(gettext_lazy("Status (active or suspended)"), _USERS["status"]),
    "suspended": Wanted(gettext_lazy("Suspended (yes or no)"), ("停用",)),
    "course": Wanted(gettext_lazy("Course codes"), ("courses", *COURSE)),
}
# Moodle numbers its enrolments: course1 with role1 or type1, course2 with role2, and so on.
MOODLE_COLUMN = re.compile(r"(course|role|type)\d+|deleted")

YES_OR_NO = by_spelling({"yes": ("1", "true", "y", "是"), "no": ("0", "false", "n", "否")})
STANDINGS = by_spelling(STATUSES)
COURSE_ROLES = by_spelling(
    {
        Role.STUDENT: (*ROLES[Role.STUDENT], "5"),
        Role.TEACHER: (*ROLES[Role.TEACHER], "editingteacher", "3", "4"),
    }
)
COURSE_TYPES = {"1": Role.STUDENT, "2": Role.TEACHER, "3": Role.TEACHER}
YEAR = re.compile(r"(?:year|y|大)?\s*(\d{1,4}|[一二三四五])(?:st|nd|rd|th)?\s*(?:year|年级|级)?")
CHINESE = re.compile("[\u3400-\u9fff]+")


def roster_table(whole: Table, chosen: Mapping[str, str]) -> Table:
    """`chosen` gives a header for some of COLUMNS."""
    if "username" not in chosen:
        message = _(
            "%(file)s has no column of usernames, such as “username” or “学号”. Its header reads: %(header)s"
        )
        raise Invalid(message % {"file": whole.name, "header": listed(whole.columns)[:200]})
    moodle = {fold(header): header for header in whole.columns if MOODLE_COLUMN.fullmatch(fold(header))}
    return whole.with_columns({**moodle, **chosen})


def is_total(cells: Mapping[str, str]) -> bool:
    """Whether the row is the sum under a table, which would otherwise become an account."""
    return fold(cells["username"]) in TOTALS and not cells.get("email")


def profile_in(cells: Mapping[str, str], roles: Mapping[str, str]) -> dict[str, Any]:
    """Fields of `User`. An empty cell says nothing. `roles` are role names by their spellings."""
    given, family = cells.get("firstname", ""), cells.get("lastname", "")
    joined = family + given if CHINESE.fullmatch(family + given) else f"{given} {family}"
    texts = {
        "name": " ".join((cells.get("name") or joined).split()),
        "email": cells.get("email"),
        "major": cells.get("major"),
        "role_id": _choice(cells, "role", roles),
    }
    profile: dict[str, Any] = {field: text for field, text in texts.items() if text}
    if cells.get("year", "").lower() not in NO_VALUE:
        profile["year"] = _year(cells["year"])
    suspended, status = _choice(cells, "suspended", YES_OR_NO), _choice(cells, "status", STANDINGS)
    # Whom Moodle would delete is suspended, which can be undone.
    if "yes" in (suspended, _choice(cells, "deleted", YES_OR_NO)) or status == "suspended":
        profile["is_active"] = False
    elif suspended or status:
        profile["is_active"] = True
    return profile


def courses_in(cells: Mapping[str, str], *, is_teacher: bool) -> dict[str, bool]:
    """By course code, whether the person teaches it. Without a role for the course, their own decides."""
    courses = dict.fromkeys(split_list(cells["course"]), is_teacher) if cells.get("course") else {}
    for key, code in cells.items():
        if code and key.startswith("course") and (number := key.removeprefix("course")):
            role = _choice(cells, f"role{number}", COURSE_ROLES) or _choice(
                cells, f"type{number}", COURSE_TYPES
            )
            courses[code] = role == Role.TEACHER
    return courses


def _choice(cells: Mapping[str, str], key: str, spellings: Mapping[str, str]) -> str:
    if not (text := cells.get(key)):
        return ""
    if choice := spellings.get(fold(text)):
        return choice
    choices = listed(dict.fromkeys(spellings.values()))
    raise Invalid(
        _("“%(value)s” is not one of: %(choices)s.") % {"value": text[:60], "choices": choices}, field=key
    )


def _year(text: str) -> int:
    if PLAIN_NUMBER.fullmatch(text) and 0 <= float(text) < 10_000 and float(text).is_integer():
        return int(float(text))
    if match := YEAR.fullmatch(normalize("NFKC", text).lower()):
        return int(match[1]) if match[1].isdigit() else "一二三四五".index(match[1]) + 1
    raise Invalid(
        _("“%(value)s” is no year. Write a whole number, such as 2.") % {"value": text[:60]}, field="year"
    )
