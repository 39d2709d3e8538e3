"""Makes a copy of the campus stand as it does just after the nightly run, however long ago it was built."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.utils import timezone

from accounts.actors import SYSTEM
from portal.core.bulk import insert_rows
from portal.upkeep.common_settings import adopt_settings
from portal.upkeep.upgrading import OUR_APPS
from recommender.models import Run, Screening


def begin_the_day() -> None:
    if connection.vendor == "postgresql":
        _copy_tables(settings.HOME / "studyshelf.sqlite3")
    # Or `serve` would start training by itself in the middle of a measurement.
    now = timezone.now()
    Run.objects.update(started_at=now, finished_at=now)
    Screening.objects.update(time=now)


def _copy_tables(source: Path) -> None:
    """Unlike a backup, this keeps the lists, and leaves the home's models and search index valid."""
    call_command("migrate", verbosity=0)
    models = [model for model in apps.get_models(True) if model._meta.app_label in OUR_APPS]
    quote, tables = connection.ops.quote_name, [model._meta.db_table for model in models]
    with closing(sqlite3.connect(source)) as sqlite, connection.cursor() as cursor:
        with transaction.atomic():
            cursor.execute("SET LOCAL session_replication_role = replica")  # SQLite has checked the keys.
            cursor.execute(connection.ops.sql_flush(no_style(), tables)[0])
            for model, table in zip(models, tables, strict=True):
                columns = [str(field.column) for field in model._meta.concrete_fields]
                rows = sqlite.execute(f"SELECT {', '.join(map(quote, columns))} FROM {table}")
                insert_rows(model, columns, rows)
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
        # What a server that has run for a while has done by itself.
        cursor.execute("VACUUM ANALYZE")
        cursor.execute("CHECKPOINT")
    adopt_settings(actor=SYSTEM)
