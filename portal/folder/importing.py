"""Imports a data folder into the portal: all of it, or nothing."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from django.core.files import File
from django.utils import timezone

from accounts.actors import Actor, require_system
from accounts.models import Role
from accounts.services import importing as people
from portal.core import audit
from portal.core.bulk import Tally, bulk_transaction
from portal.core.errors import Invalid
from portal.folder import checking
from portal.folder.layout import ROLES
from portal.folder.reading import Folder, course_keys, read_folder
from recommender.engine.data import Floats, Ints
from recommender.services.importing import import_interests
from resources.services import importing as library
from resources.services.importing_activity import import_events, import_ratings
from resources.services.storing import store_upload

# Hears what is being done, and which share of the whole is finished.
Progress = Callable[[str, float], None]

OVERRULED = {
    "users": "Accounts that differ from users.csv but are in use, and so were left as they are",
    "resources": "Resources that stay in the trash, or less visible than resources.csv says",
    "ratings": "Ratings skipped because the portal has a later one, or the user owns the resource",
    "courses": "Courses that keep the name and description that they have in the portal",
    "enrolments": "Enrolments that keep the role that they have in the portal",
}


@dataclass(frozen=True)
class Summary:
    tallies: dict[str, Tally]
    # How many of each kind the folder holds, and how many of those only its activity names.
    read: dict[str, int]
    placeholders: dict[str, int]
    notices: list[str]


def import_folder(
    *,
    actor: Actor,
    path: Path,
    rating_scale: tuple[float, float] | None = None,
    progress: Progress = lambda step, share: None,
) -> Summary:
    require_system(actor)
    progress("Reading", 0)
    folder = read_folder(path, zone=timezone.get_default_timezone())
    progress("Checking", 0.05)
    checking.check_cells(folder)
    profiles = checking.profiles(folder.tables["users"])
    interests = checking.interests(folder.tables["users"])
    rows = checking.resource_rows(folder)
    stars = checking.stars(folder, rating_scale)
    courses = checking.courses(folder)
    roles = {role: ROLES[role] for role in (Role.STUDENT, Role.TEACHER)}
    course_roles = folder.tables["enrolments"].choices("role", roles, default=Role.STUDENT).texts()

    # Copying is slow, so it comes before the transaction. Nothing refers to the files until that commits.
    for done, row in enumerate(rows):
        if row.file:
            progress("Copying files", 0.1 + 0.1 * done / len(rows))
            row.details.update(_stored(actor, folder, done, row.file))

    with bulk_transaction():
        writer = _Writer(actor, folder, progress)
        users = writer.accounts(profiles)
        resources = writer.resources(rows, users)
        writer.interests(interests, users)
        writer.activity(users, resources, stars)
        writer.trust_and_groups(users)
        writer.courses(courses, course_roles, users, resources)
        done_with = {
            kind: asdict(tally) for kind, tally in writer.tallies.items() if tally.added or tally.changed
        }
        if done_with:
            audit.record(actor, "data.imported", path.resolve().name, **done_with)
        progress("Saving", 0.98)
    progress("Done", 1)
    return _summary(folder, writer.tallies, len(set(users.tolist())), len(courses))


def _stored(actor: Actor, folder: Folder, row: int, path: Path) -> dict[str, object]:
    try:
        with path.open("rb") as file:
            return store_upload(actor=actor, upload=File(file, path.name))
    except Invalid as refusal:
        raise folder.tables["resources"].refusal(row, "file", refusal.message) from None


class _Writer:
    """`users` and `resources` are primary keys, in the order of the folder's numbers."""

    def __init__(self, actor: Actor, folder: Folder, progress: Progress) -> None:
        self.actor, self.folder, self.progress = actor, folder, progress
        self.tallies: dict[str, Tally] = {}

    def accounts(self, profiles: list[dict[str, Any]]) -> Ints:
        self.progress("Accounts", 0.2)
        usernames = self.folder.users.ids
        profiles = profiles + [{}] * (len(usernames) - len(profiles))
        keys, self.tallies["users"] = people.import_accounts(
            actor=self.actor,
            accounts=list(zip(usernames, profiles, strict=True)),
            teachers=set(self.folder.tables["resources"].column("owner").values),
        )
        return np.array(keys, dtype=np.int64)

    def resources(self, rows: list[checking.ResourceRow], users: Ints) -> Ints:
        self.progress("Resources", 0.3)
        subjects, self.tallies["subjects"] = library.import_subjects(
            actor=self.actor, paths=(row.subject for row in rows)
        )
        ids = self.folder.resources.ids
        listed = [
            library.IncomingResource(
                folder_id,
                row.details | ({"subject_id": subjects[row.subject]} if row.subject else {}),
                int(users[self.folder.users.numbers[row.owner]]) if row.owner else None,
                row.visibility,
                row.release_at,
                row.published_at,
            )
            for folder_id, row in zip(ids, rows, strict=False)
        ]
        placeholders = [library.IncomingResource(folder_id) for folder_id in ids[len(rows) :]]
        keys, self.tallies["resources"] = library.import_resources(
            actor=self.actor, resources=listed + placeholders
        )
        return np.array(keys, dtype=np.int64)

    def interests(self, rows: dict[int, tuple[list[library.SubjectPath], list[str]]], users: Ints) -> None:
        named = (path for paths, _ in rows.values() for path in paths)
        subjects, _ = library.import_subjects(actor=self.actor, paths=named)
        self.tallies["interests"] = import_interests(
            actor=self.actor,
            interests={
                int(users[row]): ([subjects[path] for path in paths], goals)
                for row, (paths, goals) in rows.items()
            },
        )

    def activity(self, users: Ints, resources: Ints, stars: Floats) -> None:
        events, ratings = self.folder.events, self.folder.ratings
        self.progress("Events", 0.4)
        self.tallies["events"] = import_events(
            actor=self.actor,
            user=users[events.user],
            resource=resources[events.resource],
            action=events.action,
            time=events.time,
            progress=lambda share: self.progress("Events", 0.4 + 0.5 * share),
        )
        self.progress("Ratings", 0.9)
        reviews = self.folder.tables["ratings"].texts("review")
        columns = (
            users[ratings.user].tolist(),
            resources[ratings.resource].tolist(),
            stars.tolist(),
            checking.moments(ratings.time),
            [reviews[row] or None for row in self.folder.rating_rows.tolist()],
        )
        self.tallies["ratings"] = import_ratings(actor=self.actor, ratings=zip(*columns, strict=True))

    def trust_and_groups(self, users: Ints) -> None:
        self.progress("Trust and groups", 0.95)
        trust, memberships, table = self.folder.trust, self.folder.memberships, self.folder.tables["groups"]
        links = zip(
            users[trust.user].tolist(), users[trust.trusted].tolist(), trust.weight.tolist(), strict=True
        )
        self.tallies["trust links"] = people.import_trust(actor=self.actor, links=links)
        ids = self.folder.groups.ids
        members = zip(memberships.group.tolist(), users[memberships.user].tolist(), strict=True)
        self.tallies["groups"], self.tallies["memberships"] = people.import_groups(
            actor=self.actor,
            members=[(ids[group], user) for group, user in members],
            names={
                group: name
                for group, name in zip(table.texts("group"), table.texts("name"), strict=True)
                if name
            },
        )

    def courses(
        self, courses: dict[people.CourseKey, dict[str, str]], roles: list[str], users: Ints, resources: Ints
    ) -> None:
        folder = self.folder
        keys, self.tallies["courses"] = people.import_courses(actor=self.actor, courses=courses)
        table = folder.tables["enrolments"]
        enrolments = zip(
            map(keys.__getitem__, course_keys(table)),
            users[folder.users.add_column(table.column("user"))].tolist(),
            (role == Role.TEACHER for role in roles),
            strict=True,
        )
        self.tallies["enrolments"] = people.import_enrolments(actor=self.actor, enrolments=enrolments)
        table = folder.tables["sections"]
        placements = zip(
            map(keys.__getitem__, course_keys(table)),
            table.texts("section"),
            resources[folder.resources.add_column(table.column("resource"))].tolist(),
            strict=True,
        )
        self.tallies["section entries"] = library.import_placements(actor=self.actor, placements=placements)


def _summary(folder: Folder, tallies: dict[str, Tally], accounts: int, courses: int) -> Summary:
    tables = folder.tables
    read = {
        "users": accounts,
        "resources": len(folder.resources),
        "events": len(folder.events.user),
        "ratings": len(folder.ratings.user),
        "trust links": len(folder.trust.user),
        "groups": len(folder.groups),
        "memberships": len(folder.memberships.user),
        "courses": courses,
        "enrolments": len(tables["enrolments"]),
        "section entries": len(tables["sections"]),
    }
    placeholders = {
        kind: max(0, read[kind] - len(tables[kind])) for kind in ("users", "resources", "courses")
    }
    notices = folder.notices + [
        f"{OVERRULED[kind]}: {tally.overruled:,}." for kind, tally in tallies.items() if tally.overruled
    ]
    if merged := len(folder.users) - accounts:
        notices.append(f"Usernames taken for another that differs only in letter case: {merged:,}.")
    return Summary(tallies, read, placeholders, notices)
