"""The `studyshelf` command: Django's commands, on a home folder that is ready for them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands
from django.db import DatabaseError, OperationalError

from portal.core.errors import DomainError
from portal.core.home import use_demo_home
from portal.supervisor import supervising

# Django's own list would bury these among fifty of its own, such as one that empties the database.
USAGE = """Usage: studyshelf COMMAND [OPTIONS]. `studyshelf COMMAND --help` gives the options.

  serve            Run the portal
  demo             Run it with a made-up campus, in a home of its own
  worker           Run one worker, for a supervisor of your own

  import_users     Add and update accounts from a roster
  import_files     Add a folder of files as resources
  import_data      Import resources, users and activity from a data folder
  export_data      Write them to one
  token            Print a new API token for an account
  changepassword   Set an account's password

  doctor           Check the portal, and say how to mend each fault
  backup           Write the database and every stored file into one file
  restore          Make the portal what a backup says
  reindex          Rebuild the search index
  recompute        Train the recommendations now
  adopt_settings   Accept another file store, secret key or time zone

  evaluate         Compare the recommendation methods
  offline          Train on a data folder and answer a file of questions
"""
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
    with _errors_in_one_line():
        if command in ("help", "--help", "-h") and len(sys.argv) <= 2:
            sys.stdout.write(USAGE)
            return
        if command in ("version", "--version"):  # Django would give its own.
            sys.stdout.write(f"{version('studyshelf')}\n")
            return
        if command == "demo":
            use_demo_home(afresh="--reset" in sys.argv)
        django.setup()
        if command in ("serve", "demo"):
            # Aside, or each of the portal's processes would inherit the memory that migrating takes.
            with supervising() as supervisor:
                if not supervisor.finish("migrate", _make_ready, command):
                    sys.exit(1)
        elif command in get_commands().keys() - NEED_NO_TABLES:
            _make_ready(command)
        execute_from_command_line(["studyshelf", *sys.argv[1:]])


@contextmanager
def _errors_in_one_line() -> Iterator[None]:
    try:
        yield
    except (DomainError, ImproperlyConfigured, PackageNotFoundError) as error:
        sys.exit(f"Error: {error}")
    except DatabaseError as error:
        if type(error) not in (OperationalError, DatabaseError):  # The other kinds are bugs.
            raise
        sys.exit(f"Error: the database cannot be used: {error}. Run `studyshelf doctor`.")
    except KeyboardInterrupt:
        sys.exit(130)


@_errors_in_one_line()
def _make_ready(command: str) -> None:
    # These need the apps, which are loaded by now.
    from portal.upkeep.common_settings import require_common_settings
    from portal.upkeep.upgrading import migrate_home

    migrate_home()
    if command != "adopt_settings":
        require_common_settings()
