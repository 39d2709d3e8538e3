"""Writing a backup while the portal serves."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import ZipFile

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.actors import Actor, require_system
from portal.core import audit, jobs
from portal.core.errors import Invalid
from portal.core.storage import side_by_side
from portal.upkeep.archive import (
    FILES,
    ROWS_A_LINE,
    TABLES,
    Manifest,
    add_manifest,
    add_member,
    chunks,
    is_backup,
)
from portal.upkeep.upgrading import OUR_APPS
from resources.models import StoredFile

# What the portal works out again by itself.
DERIVED = {
    "core.CommonSetting",
    "core.Heartbeat",
    "resources.KeptStatistics",
    *(
        f"recommender.{name}"
        for name in ("Run", "StudentLists", "Taste", "GroupList", "Screening", "Evaluation")
    ),
}
ONLY = {"core.Job": Q(queue=jobs.QUICK, is_periodic=False)}


@dataclass(frozen=True)
class Backup:
    files: int
    unsound: list[str]  # files that were missing from storage, or no longer match their checksum


def back_up(*, actor: Actor, path: Path) -> Backup:
    """The file appears whole or not at all, readable by its owner alone."""
    require_system(actor)
    if path.exists() and not is_backup(path):
        raise Invalid(f"{path} exists and is not a backup. Choose another name.")
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".backup-") as scratch:
            unfinished = Path(scratch, "unfinished")
            with unfinished.open("wb") as file:
                with ZipFile(file, "w") as archive:
                    backup = _write(archive)
                file.flush()
                os.fsync(file.fileno())
            unfinished.chmod(0o600)
            unfinished.replace(path)
    except OSError as error:
        raise Invalid(f"Cannot write {path}: {error.strerror}.") from None
    audit.record(actor, "portal.backed_up", path.name)
    return backup


def _write(archive: ZipFile) -> Backup:
    with _one_moment():
        applied = sorted(
            key for key in MigrationRecorder(connection).applied_migrations() if key[0] in OUR_APPS
        )
        manifest = Manifest(timezone.now().isoformat(), [list(key) for key in applied])
        for app in OUR_APPS:
            for model in apps.get_app_config(app).get_models(include_auto_created=True):
                if (label := model._meta.label) not in DERIVED:
                    rows = model._base_manager.filter(ONLY.get(label, Q()))
                    add_member(archive, manifest, f"{TABLES}{label}.jsonl", _lines(rows))
        held = {
            file.storage_name: file.sha256
            for file in StoredFile.objects.filter(versions__isnull=False).distinct()
        }
    # Stored files never change, so they need not be read at that same moment.
    unsound = []
    for (name, sha256), stream in zip(held.items(), side_by_side(_opened, held), strict=True):
        if stream is None:
            unsound.append(name)
            continue
        with stream:
            if add_member(archive, manifest, FILES + name, chunks(stream)) != sha256:
                unsound.append(name)
    add_manifest(archive, manifest)
    return Backup(len(held), unsound)


def _opened(name: str) -> IO[bytes] | None:
    try:
        return default_storage.open(name)
    except FileNotFoundError:
        return None


def _lines(rows: QuerySet) -> Iterator[bytes]:
    names = [field.attname for field in rows.model._meta.concrete_fields]
    yield json.dumps(names).encode() + b"\n"
    values = rows.order_by("pk").values_list(*names).iterator(chunk_size=ROWS_A_LINE)
    while batch := list(islice(values, ROWS_A_LINE)):
        yield json.dumps(batch, default=str, separators=(",", ":")).encode() + b"\n"


@contextmanager
def _one_moment() -> Iterator[None]:
    """A transaction that only reads. Django's own would take SQLite's write lock and stop the portal."""
    begin = (
        "BEGIN DEFERRED"
        if connection.vendor == "sqlite"
        else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    )
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
