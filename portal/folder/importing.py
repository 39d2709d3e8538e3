"""Imports a data folder into the portal: all of it, or nothing.

One long transaction would hold up everyone else's writes. So while a portal is running, a large folder is
written in turns, once every row has passed, and a job finishes it if this process does not.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from zlib import crc32

from django.core.files import File
from django.utils import timezone

from accounts.actors import Actor, require_system
from accounts.models import Role
from portal.core import audit, heartbeats
from portal.core.bulk import Tally, bulk_transaction, roomy_cache
from portal.core.errors import Conflict, DomainError, Invalid
from portal.core.jobs import TRAINING, encoded
from portal.core.models import Job
from portal.core.outages import outage_behind
from portal.core.worker import doing_it_here
from portal.folder import checking
from portal.folder.layout import FILES, ROLES
from portal.folder.reading import Folder, read_folder
from portal.folder.writing import Progress, Writer
from resources.services.storing import store_upload

FINISHING_JOB = "portal.finish_import"
MOST_ROWS_AT_ONCE = 2000  # while a portal is running

OVERRULED = {
    "users": "Accounts that differ from users.csv but are in use, and so were left as they are",
    "resources": "Resources that stay in the trash, or less visible than resources.csv says",
    "ratings": "Ratings skipped because the portal has a later one, or the user owns the resource",
    "courses": "Courses that keep the name and description that they have in the portal",
    "enrolments": "Enrolments that keep the role that they have in the portal",
}


class CutShort(DomainError):
    """Unlike after any other refusal, some of the folder has been written."""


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
    is_job: bool = False,
) -> Summary:
    require_system(actor)
    progress("Reading", 0)
    folder = read_folder(path, zone=timezone.get_default_timezone())
    progress("Checking", 0.05)
    checking.check_cells(folder)
    profiles = checking.profiles(folder.tables["users"])
    checking.check_chosen_usernames(actor, folder, profiles)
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

    with _all_or_nothing(folder, rating_scale, progress, is_job):
        writer = Writer(actor, folder, progress)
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


def finish_import(*, actor: Actor, path: Path, rating_scale: tuple[float, float] | None, mark: int) -> None:
    """What is there already is skipped, as in any repeat."""
    if not path.is_dir() or _mark(path) != mark:
        raise Conflict(
            f"The import of {path} was cut short, and this worker does not find that folder as it was. "
            "Run `studyshelf import_data` on it again."
        )
    import_folder(actor=actor, path=path, rating_scale=rating_scale, is_job=True)


@contextmanager
def _all_or_nothing(
    folder: Folder, rating_scale: tuple[float, float] | None, progress: Progress, is_job: bool
) -> Iterator[None]:
    if is_job:
        with roomy_cache():
            yield
        return
    # Two imports at once would each take the same events for new.
    unfinished = Job.objects.filter(name=FINISHING_JOB, has_failed=False)
    while unfinished.exists() and heartbeats.living().filter(duty=TRAINING).exists():
        progress("Waiting its turn", 0.2)
        time.sleep(1)
    path = folder.path.resolve()
    arguments = {"path": str(path), "rating_scale": rating_scale, "mark": _mark(path)}
    earlier = Job.objects.filter(name=FINISHING_JOB, arguments=encoded(arguments))
    if sum(map(len, folder.tables.values())) <= MOST_ROWS_AT_ONCE or not heartbeats.living().exists():
        with bulk_transaction():
            earlier.delete()
            yield
        return
    earlier.delete()
    try:
        with roomy_cache(), doing_it_here(FINISHING_JOB, **arguments):
            yield
    except (Exception, KeyboardInterrupt) as error:
        cause = outage_behind(error) or str(error) or "It was interrupted."
        raise CutShort(
            f"The import stopped part of the way, and the portal will finish it. {cause}"
        ) from error


def _mark(path: Path) -> int:
    """Changes when one of the folder's tables does."""
    tables = sorted(file for file in path.iterdir() if file.stem.lower() in FILES)
    return crc32(
        repr([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in tables]).encode()
    )


def _stored(actor: Actor, folder: Folder, row: int, path: Path) -> dict[str, object]:
    try:
        with path.open("rb") as file:
            return store_upload(actor=actor, upload=File(file, path.name))
    except Invalid as refusal:
        raise folder.tables["resources"].refusal(row, "file", refusal.message) from None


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
