"""A folder's rows in the portal's terms, checked against its rules before anything is written."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from django.db.models import Model
from django.utils import timezone

from accounts.actors import Actor
from accounts.models import Course, Role, StudyGroup
from accounts.selectors.people import accounts, username_key, verified_emails
from accounts.services.importing import CourseKey, check_profile, check_username
from portal.core.errors import Invalid
from portal.core.tables import Table, fold
from portal.core.validation import validate
from portal.folder import layout
from portal.folder.reading import Folder, course_keys, split_list, split_subject
from recommender.engine.data import Floats
from recommender.models import Goal
from resources.models import Rating, Resource, Section, Subject, Version
from resources.models.details import Licence
from resources.services.editing import checked_version
from resources.services.importing import SubjectPath

USER_COLUMNS = [
    ("users", "username"),
    ("resources", "owner"),
    ("events", "user"),
    ("ratings", "user"),
    ("trust", "user"),
    ("trust", "trusts"),
    ("groups", "user"),
    ("enrolments", "user"),
]
# Cells that are stored as they are, and the fields that set their greatest length.
PLAIN_COLUMNS: list[tuple[str, str, type[Model], str]] = [
    ("resources", "id", Resource, "import_id"),
    ("events", "resource", Resource, "import_id"),
    ("ratings", "resource", Resource, "import_id"),
    ("sections", "resource", Resource, "import_id"),
    ("ratings", "review", Rating, "comment"),
    ("groups", "group", StudyGroup, "name"),
    ("groups", "name", StudyGroup, "name"),
    ("sections", "section", Section, "title"),
    *((kind, "course", Course, "code") for kind in ("enrolments", "sections")),
    *((kind, "term", Course, "term") for kind in ("enrolments", "sections")),
]
LABELS = {
    "type": layout.by_spelling(layout.TYPES),
    "level": layout.by_spelling(layout.LEVELS),
    "licence": layout.by_spelling({licence.value: (str(licence.label),) for licence in Licence}),
}
LANGUAGES = layout.by_spelling(layout.LANGUAGES)


@dataclass(frozen=True)
class ResourceRow:
    details: dict[str, Any]
    subject: SubjectPath
    file: Path | None
    owner: str
    visibility: str
    release_at: datetime | None
    published_at: datetime | None


def check_cells(folder: Folder) -> None:
    for kind, key in USER_COLUMNS:
        folder.tables[kind].parsed(key, lambda name: check_username(name) if name else None)
    folder.tables["sections"].ids("section")
    for kind, key, model, field in PLAIN_COLUMNS:
        folder.tables[kind].parsed(key, partial(_check_text, model, field))


def moments(seconds: Floats) -> list[datetime | None]:
    return [None if math.isnan(time) else datetime.fromtimestamp(time, UTC) for time in seconds.tolist()]


def profiles(table: Table) -> list[dict[str, Any]]:
    """For each row of users.csv, the fields of its account that it fills."""
    roles = {name: layout.ROLES.get(name, ()) for name in Role.objects.values_list("name", flat=True)}
    fields: dict[str, list[Any]] = {key: table.texts(key) for key in ("name", "email", "major")}
    fields["role_id"] = table.choices("role", roles, default="").texts()
    fields["joined_at"] = _moments_in(table, "joined")
    years = table.numbers("year").tolist()
    statuses = table.choices("status", layout.STATUSES, default="").texts()
    usernames = table.texts("username")
    first_rows: dict[str, int] = {}

    def build(row: int) -> dict[str, Any]:
        if (first := first_rows.setdefault(username_key(usernames[row]), row)) != row:
            message = f"“{usernames[row]}” is the same account as in row {table.row_numbers[first]}."
            raise Invalid(message, field="username")
        profile = {field: values[row] for field, values in fields.items() if values[row]}
        if not math.isnan(years[row]):
            if years[row] % 1 or not 0 <= years[row] < 10_000:
                raise Invalid("Write the year as a whole number, such as 2.", field="year")
            profile["year"] = int(years[row])
        if statuses[row]:
            profile["is_active"] = statuses[row] == "active"
        check_profile(profile)
        return profile

    return table.built(build, {})


def check_chosen_usernames(actor: Actor, folder: Folder, profiles: list[dict[str, Any]]) -> None:
    """Whoever chose a username may have taken someone else's, and must not be handed that person's history.

    Their row in users.csv shows that they are meant if it has their verified address or, as this portal's own
    export does, the very moment at which they joined.
    """
    emails = verified_emails(actor)
    stated = dict(zip(map(username_key, folder.users.ids), profiles, strict=False))
    unproven = set()
    for user in accounts(actor).filter(is_self_registered=True).iterator():
        profile = stated.get(username_key(user.username), {})
        if profile.get("joined_at") != user.joined_at and profile.get("email", "").lower() != emails.get(
            user.pk
        ):
            unproven.add(username_key(user.username))

    def check(name: str) -> None:
        if username_key(name) in unproven:
            raise Invalid(
                f"The owner of “{name}” chose this username. Check who it is, and say so on the account’s page."
            )

    for kind, key in USER_COLUMNS if unproven else []:
        folder.tables[kind].parsed(key, check)


def details_in(cells: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """A row's checked fields of `Details`, and the columns whose label the portal lacks.

    An empty cell says nothing, and an unknown label is no reason to turn a resource away.
    """
    given: dict[str, Any] = {key: cells.get(key) for key in ("title", "description", "url")}
    given |= {"body": cells.get("page"), "tags": split_list(cells.get("tags", ""))}
    given |= {key: labels.get(fold(cells[key])) for key, labels in LABELS.items() if cells.get(key)}
    if language := cells.get("language"):
        given["language"] = LANGUAGES.get(fold(language), "other")
    filled = {field: value for field, value in given.items() if value}
    version = checked_version(Version(number=1, **filled))
    unknown = [key for key in LABELS if key in given and key not in filled]
    return {field: getattr(version, field) for field in filled}, unknown


def resource_rows(folder: Folder) -> list[ResourceRow]:
    table = folder.tables["resources"]
    rows = [cells for _, cells in table.records()]
    checked = table.built(lambda row: details_in(rows[row]), {"body": "page"})
    for key, labels in LABELS.items():
        if unknown := [cells[key] for cells, (_, keys) in zip(rows, checked, strict=True) if key in keys]:
            choices = ", ".join(dict.fromkeys(labels.values()))
            folder.notices.append(
                f"{table.name}: the {key} is ignored where it is not one of {choices}. "
                f"Rows: {len(unknown):,}, such as “{unknown[0][:60]}”."
            )
    columns = (
        [details for details, _ in checked],
        table.parsed("subject", subject_path),
        table.parsed("file", partial(_file_within, folder.path.resolve())),
        table.texts("owner"),
        table.choices("visibility", layout.VISIBILITIES, default="").texts(),
        _moments_in(table, "release"),
        _moments_in(table, "published"),
    )
    return [ResourceRow(*cells) for cells in zip(*columns, strict=True)]


def subject_path(cell: str) -> SubjectPath:
    path = split_subject(cell)
    for name, name_zh in path:
        validate(Subject(name=name, name_zh=name_zh))
    return path


def interests(table: Table) -> dict[int, tuple[list[SubjectPath], list[str]]]:
    """For the rows of users.csv that have any: chosen subjects and learning goals."""

    def goals(cell: str) -> list[str]:
        for goal in split_list(cell):
            _check_text(Goal, "text", goal)
        return split_list(cell)

    subjects = table.parsed("interests", lambda cell: [subject_path(name) for name in split_list(cell)])
    wishes = zip(subjects, table.parsed("goals", goals), strict=True)
    return {row: wish for row, wish in enumerate(wishes) if any(wish)}


def courses(folder: Folder) -> dict[CourseKey, dict[str, str]]:
    """Those of courses.csv with their details, then those that only the other files name."""
    table = folder.tables["courses"]
    keys, fields = course_keys(table), {key: table.texts(key) for key in ("name", "description")}

    def build(row: int) -> dict[str, str]:
        code, term = keys[row]
        details = {field: values[row] for field, values in fields.items() if values[row]}
        _check_text(Course, "code", code)
        # Without its code, so that a course that is already there is no fault.
        validate(Course(term=term, **{"name": code, **details}), exclude=["code"])
        return details

    found = dict(zip(keys, table.built(build, {"code": "course"}), strict=True))
    for key in course_keys(folder.tables["enrolments"]) + course_keys(folder.tables["sections"]):
        found.setdefault(key, {})
    return found


def stars(folder: Folder, scale: tuple[float, float] | None) -> Floats:
    """The ratings, with the ends of their scale at one star and five."""
    low, high = scale or (1, 5)
    values = folder.ratings.value
    outside = np.flatnonzero((values < low) | (values > high))
    if len(outside):
        seen = (values.min(), values.max()) if np.ptp(values) else (min(low, values[0]), max(high, values[0]))
        first = outside[np.argmin(folder.rating_rows[outside])]
        raise folder.tables["ratings"].refusal(
            int(folder.rating_rows[first]),
            "rating",
            f"{values[first]:g} is not between {low:g} and {high:g}. If the ratings use another scale, "
            f"name it, as in --rating-scale={seen[0]:g}:{seen[1]:g}.",
        )
    return np.round(1 + 4 * (values - low) / (high - low), 6)


def _moments_in(table: Table, key: str) -> list[datetime | None]:
    return moments(table.times(key, zone=timezone.get_default_timezone()))


def _check_text(model: type[Model], name: str, text: str) -> None:
    field: Any = model._meta.get_field(name)
    for validator in field.validators:
        if len(text) > validator.limit_value:
            raise Invalid(f"Use at most {validator.limit_value:,} characters, not {len(text):,}.", field=name)


def _file_within(root: Path, cell: str) -> Path | None:
    if not cell:
        return None
    named = root / cell.replace("\\", "/")
    try:
        if not named.resolve().is_relative_to(root):
            raise Invalid(
                f"“{cell}” is outside the folder. Copy the file into it, and give its path from there."
            )
        if not named.is_file():
            raise Invalid(f"The folder has no file “{cell}”.")
        named.open("rb").close()
    except (OSError, RuntimeError) as error:
        raise Invalid(f"“{cell[:200]}” cannot be opened: {getattr(error, 'strerror', error)}.") from None
    return named
