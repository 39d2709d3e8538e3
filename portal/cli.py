"""The `studyshelf` command: Django's commands, on a home folder that is ready for them."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command, execute_from_command_line, get_commands
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from portal.core.errors import DomainError
from portal.core.home import home_lock, use_demo_home
from portal.supervisor import die_with_supervisor

NEED_NO_TABLES = {
    "check",
    "compilemessages",
    "makemessages",
    "makemigrations",
    "migrate",
    "offline",
    "showmigrations",
    "spectacular",
}


def main() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    supervised = die_with_supervisor()
    try:
        if command == "demo":
            use_demo_home(afresh="--reset" in sys.argv)
        django.setup()
        if command in get_commands().keys() - NEED_NO_TABLES and not supervised:
            _migrate()
        execute_from_command_line(["studyshelf", *sys.argv[1:]])
    except (DomainError, ImproperlyConfigured) as error:
        sys.exit(f"Error: {error}")
    except OperationalError as error:
        sys.exit(f"Error: the database cannot be used: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _migrate() -> None:
    with home_lock("migrate", wait=True):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
