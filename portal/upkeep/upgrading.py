"""Bringing a home's database up to this version."""

import sqlite3
import sys
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from portal.core.errors import Conflict
from portal.core.home import home_folder
from portal.core.locks import portal_lock, running_elsewhere

OUR_APPS = ("core", "accounts", "resources", "search", "recommender")

Migration = tuple[str, str]


def migrate_home() -> None:
    with portal_lock("migrate"):
        _claim_home()
        executor = MigrationExecutor(connection)
        applied = executor.loader.applied_migrations
        refuse_if_newer(executor.loader, applied, what="This portal’s database")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if applied and (others := running_elsewhere()):
                raise Conflict(
                    f"This version must upgrade the database, which an earlier one is using: {others}. "
                    "Stop the portal on every host first."
                )
            if applied and connection.vendor == "sqlite":
                sys.stderr.write(
                    f"Upgrading the database. A copy of it as it was is in {_copy_database()}.\n"
                )
            call_command("migrate", verbosity=0, skip_checks=True)


def refuse_if_newer(loader: MigrationLoader, migrations: Collection[Migration], *, what: str) -> None:
    if any(key[0] in OUR_APPS and key not in loader.disk_migrations for key in migrations):
        raise Conflict(
            f"{what} was written by another version of Studyshelf. Install that version or a later one."
        )


def safety_copy_path(occasion: str, suffix: str) -> Path:
    return home_folder("backups") / f"before-{occasion}-{timezone.localtime():%Y%m%d-%H%M%S}{suffix}"


def _claim_home() -> None:
    """Or a command that was not given DATABASE_URL would work on a new, empty portal, and back that up."""
    mark = home_folder() / "on-postgresql"
    if connection.vendor == "postgresql":
        mark.touch()
    elif not (file := Path(connection.settings_dict["NAME"])).exists():
        if mark.exists():
            raise Conflict(
                f"The portal in {mark.parent} is on PostgreSQL. Set DATABASE_URL, or another STUDYSHELF_HOME."
            )
        file.touch(mode=0o600)  # SQLite would let others read it, in a home folder that was made beforehand.


def _copy_database() -> Path:
    path = safety_copy_path("upgrade", ".sqlite3")
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)
    return path
