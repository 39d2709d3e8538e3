"""What `doctor` looks at. Each check yields the faults it finds, each with its remedy."""

import hashlib
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.conf import settings
from django.core import checks as django_checks
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection
from django.utils import timezone

from accounts.actors import SYSTEM
from accounts.models import Role
from portal.core import broker
from portal.core.errors import Conflict, DomainError, Unavailable
from portal.core.storage import side_by_side
from portal.upkeep.common_settings import require_common_settings
from portal.upkeep.status import free_bytes, portal_status
from portal.upkeep.upgrading import migrate_home
from resources.models import StoredFile, Version
from search.selectors.health import index_damage, index_lag

LEAST_FREE_BYTES = 2**30
MOST_SECONDS_APART = 5


@dataclass(frozen=True)
class Fault:
    what: str
    remedy: str
    is_serious: bool = True  # otherwise it is only worth knowing


def stored_checksum(name: str) -> str | None:
    try:
        with default_storage.open(name) as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except FileNotFoundError:
        return None


def check_settings() -> Iterator[Fault]:
    is_https = settings.PUBLIC_URL.startswith("https")
    if settings.DEBUG:
        yield Fault("STUDYSHELF_DEBUG is on, which shows visitors the portal's insides.", "Unset it.")
    if settings.PUBLIC_URL and not is_https:
        yield Fault(
            "STUDYSHELF_URL is not https, so passwords cross the network as they are typed.",
            "Put a proxy with TLS in front of the portal, and set the https address.",
            is_serious=False,
        )
    if settings.HOME.stat().st_mode & 0o077:
        yield Fault(
            f"Other users of this machine can read {settings.HOME}.", f"Run: chmod 700 {settings.HOME}", False
        )
    for message in django_checks.run_checks(include_deployment_checks=is_https):
        if message.is_serious(django_checks.WARNING):
            yield Fault(str(message.msg), str(message.hint or "Correct the setting that it names."))


def check_database() -> Iterator[Fault]:
    is_sqlite = connection.vendor == "sqlite"
    restore = (
        "Stop the portal, move the home folder aside, and run `studyshelf restore` with your last backup."
    )
    try:
        migrate_home()
        if (
            is_sqlite
            and (verdict := connection.cursor().execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok"
        ):
            yield Fault(f"The database file is damaged: {verdict}", restore)
    except DomainError as error:
        yield Fault(error.message, "Have every host run the same version.")
    except DatabaseError as error:
        remedy = (
            restore
            if is_sqlite
            else "Start PostgreSQL, and check the host, name and password in DATABASE_URL."
        )
        yield Fault(f"The database cannot be used: {error}", remedy)


def check_broker() -> Iterator[Fault]:
    if fault := broker.fault():
        embedded = f"Stop the portal and delete {settings.BROKER_FILE}; no job is lost."
        yield Fault(
            f"The broker cannot be reached: {fault}",
            "Start Redis, and check REDIS_URL. Jobs wait until then." if settings.REDIS_URL else embedded,
        )


def check_jobs() -> Iterator[Fault]:
    status = portal_status(SYSTEM)
    if idle := [queue.name for queue in status.queues if not queue.workers]:
        yield Fault(
            f"No worker is running for: {', '.join(idle)}.", "Start `studyshelf serve`.", is_serious=False
        )
    for job in status.failed_jobs[:20]:
        yield Fault(
            f"The job {job.name} failed: {job.error}", "Mend the cause, then retry it under Manage → Status."
        )
    for role in {role for _group, role in settings.OIDC_ROLES} - set(
        Role.objects.values_list("name", flat=True)
    ):
        yield Fault(
            f"OIDC_ROLES names the role “{role}”, which does not exist.", "Add it under Manage → Roles."
        )


def check_index() -> Iterator[Fault]:
    remedy = "A running portal mends this by itself. Otherwise run `studyshelf reindex`."
    if damage := index_damage(SYSTEM):
        yield Fault(f"The search index is damaged: {damage}", remedy)
    elif lag := index_lag(SYSTEM):
        yield Fault(f"The search index is behind on {lag:,} resources.", remedy, is_serious=False)


def check_common_settings() -> Iterator[Fault]:
    try:
        require_common_settings()
    except Conflict as error:
        what, _, remedy = error.message.partition("\n")
        yield Fault(what, remedy)


def check_clock() -> Iterator[Fault]:
    """Each host judges a job's lease by its own clock."""
    if connection.vendor == "postgresql":
        there = connection.cursor().execute("SELECT clock_timestamp()").fetchone()[0]
        if (seconds := abs(timezone.now() - there).total_seconds()) > MOST_SECONDS_APART:
            yield Fault(
                f"This host's clock and the database's are {seconds:.0f} s apart.", "Turn on NTP on both."
            )


def check_storage() -> Iterator[Fault]:
    try:
        name = default_storage.save(f"doctor-{secrets.token_hex(8)}", ContentFile(b"trial"))
        stored_checksum(name)
        default_storage.delete(name)
    except Unavailable as error:
        yield Fault(
            f"Files cannot be stored: {error.__cause__ or error}",
            "Start the store, and check the host, bucket and key in STORAGE_URL. Uploads are refused until then.",
        )
    except OSError as error:
        yield Fault(f"Files cannot be stored: {error}", f"Make {settings.MEDIA_ROOT} writable.")
    if (free := free_bytes()) < LEAST_FREE_BYTES:
        yield Fault(
            f"Only {free // 2**20} MB are free for the home folder or the files.",
            "Make room, or move the folder.",
        )


def check_files() -> Iterator[Fault]:
    files = list(StoredFile.objects.filter(versions__isnull=False).distinct())
    checksums = side_by_side(stored_checksum, (file.storage_name for file in files))
    for file, checksum in zip(files, checksums, strict=True):
        if checksum != file.sha256:
            version = Version.objects.filter(file=file).latest("pk")
            yield Fault(
                f"“{version.file_name}” (resource {version.resource_id}, version {version.number}) "
                + ("does not match its checksum." if checksum else "is missing from storage."),
                f"Copy files/{file.storage_name} out of a backup, which is a ZIP, "
                + (
                    "into the bucket, without “files/”."
                    if settings.BUCKET
                    else "into the portal's files folder."
                ),
            )


Check = Callable[[], Iterator[Fault]]

WITHOUT_DATABASE: dict[str, Check] = {"Settings": check_settings, "Broker": check_broker}
WITH_DATABASE: dict[str, Check] = {
    "Common settings": check_common_settings,
    "Clock": check_clock,
    "Storage": check_storage,
    "Workers and jobs": check_jobs,
    "Search index": check_index,
    "Files": check_files,
}
