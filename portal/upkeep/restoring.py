"""Making a portal what a backup says."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from django.apps import apps
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Field, Model

from accounts.actors import Actor, require_system
from accounts.models import User
from portal.core import audit, counters
from portal.core.bulk import bulk_transaction, insert_rows, refresh_statistics
from portal.core.errors import Conflict
from portal.core.home import home_folder
from portal.core.locks import portal_stopped
from portal.core.models import Counter
from portal.core.storage import side_by_side
from portal.upkeep.archive import FILES, TABLES, Manifest, verified
from portal.upkeep.backing_up import back_up
from portal.upkeep.checks import stored_checksum
from portal.upkeep.upgrading import OUR_APPS, refuse_if_newer, safety_copy_path
from resources.models import Resource

# JSON gives these back as they go into a database; other kinds of value need their field to convert them.
PLAIN = ("Integer", "AutoField", "Float", "Char", "Text", "Boolean", "ForeignKey", "OneToOne")


def restore(*, actor: Actor, path: Path, overwrite: bool) -> Path | None:
    """Returns where a backup of the portal that it replaced has been put, if there was one."""
    require_system(actor)
    with portal_stopped(), verified(path) as (archive, manifest):
        executor = MigrationExecutor(connection)
        migrations = [(app, name) for app, name in manifest.migrations]
        refuse_if_newer(executor.loader, migrations, what=str(path))
        replaced = None
        if User.objects.exists() or Resource.objects.exists():
            if not overwrite:
                raise Conflict(
                    "This portal already has accounts or resources. To replace them, add --overwrite."
                )
            back_up(actor=actor, path=(replaced := safety_copy_path("restore", ".zip")))
        _put_files(archive, manifest)
        revision = counters.read(counters.VISIBILITY)
        # An older backup goes into the tables of its own day, and is then upgraded like any portal.
        newest = dict(sorted(migrations))
        executor.migrate([(app, newest.get(app)) for app in OUR_APPS])
        _put_tables(archive, manifest, executor.loader.project_state(list(newest.items())).apps)
        call_command("migrate", verbosity=0, skip_checks=True)
        shutil.rmtree(home_folder("index"))
        # Past any value that it has had, since Redis may still hold answers that were filed under those.
        revision = max(revision, counters.read(counters.VISIBILITY)) + 1
        Counter.objects.update_or_create(name=counters.VISIBILITY, defaults={"value": revision})
        audit.record(actor, "portal.restored", path.name, made_at=manifest.made_at)
    return replaced


def _put_files(archive: ZipFile, manifest: Manifest) -> None:
    def put(member: str) -> None:
        if stored_checksum(name := member.removeprefix(FILES)) != manifest.checksums[member]:
            default_storage.delete(name)
            with archive.open(member) as stream:
                default_storage.save(name, File(stream))

    list(side_by_side(put, (member for member in manifest.checksums if member.startswith(FILES))))


def _put_tables(archive: ZipFile, manifest: Manifest, then: Any) -> None:
    """All or nothing. Sessions go too: their user ids may now be other people's."""
    models = [m for m in then.get_models(include_auto_created=True) if m._meta.app_label in OUR_APPS]
    models.remove(then.get_model("core.CommonSetting"))  # It describes these machines, not the backup's.
    tables = [model._meta.db_table for model in [*models, apps.get_model("sessions.Session")]]
    with bulk_transaction(), connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), tables, allow_cascade=True):
            cursor.execute(statement)
        for model in models:
            if (member := f"{TABLES}{model._meta.label}.jsonl") in manifest.checksums:
                with archive.open(member) as stream:
                    _put_table(model, stream)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        refresh_statistics()


def _put_table(model: type[Model], stream: IO[bytes]) -> None:
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in json.loads(stream.readline())]
    for line in stream:
        insert_rows(model, [str(field.column) for field in fields], _converted(fields, json.loads(line)))


def _converted(fields: list[Field], rows: list[list[Any]]) -> Iterator[list[Any]]:
    special = [
        (at, f) for at, f in enumerate(fields) if not any(kind in f.get_internal_type() for kind in PLAIN)
    ]
    for row in rows:
        for at, field in special:
            row[at] = field.get_db_prep_save(field.to_python(row[at]), connection)
        yield row
