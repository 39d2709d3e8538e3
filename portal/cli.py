"""The `studyshelf` command: Django's commands, on a home folder that is ready for them."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands
from django.db import OperationalError

from portal.core.errors import DomainError
from portal.core.home import use_demo_home
from portal.supervisor import die_with_supervisor
from portal.upkeep.upgrading import migrate_home

NEED_NO_TABLES = {
    "check",
    "compilemessages",
    "doctor",  # migrates as one of its checks, so that it can explain a failure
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
    # Numeric threads spin while they wait for each other, which on a busy machine makes training many times slower.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    supervised = die_with_supervisor()
    try:
        if command == "demo":
            use_demo_home(afresh="--reset" in sys.argv)
        django.setup()
        if command in get_commands().keys() - NEED_NO_TABLES and not supervised:
            migrate_home()
        execute_from_command_line(["studyshelf", *sys.argv[1:]])
    except (DomainError, ImproperlyConfigured) as error:
        sys.exit(f"Error: {error}")
    except OperationalError as error:
        sys.exit(f"Error: the database cannot be used: {error}. Run `studyshelf doctor`.")
    except KeyboardInterrupt:
        sys.exit(130)
