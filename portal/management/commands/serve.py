import logging
import signal
import socket
import time
from argparse import ArgumentParser
from contextlib import ExitStack, suppress
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError
from django.db import Error, connection

from accounts.actors import SYSTEM
from accounts.services.first_admin import issue_setup_code
from portal.core.errors import DomainError
from portal.core.home import home_folder, home_lock, tidy_home
from portal.core.jobs import QUEUES
from portal.supervisor import STOP_SIGNALS, Supervisor, supervising

logger = logging.getLogger(__name__)

WEB, WORKERS = "web", "workers"
TIDY_EVERY = 3600  # seconds


class Command(BaseCommand):
    help = "Run the portal: web server, indexer, workers and scheduler. Ctrl-C stops them all."
    # They would load every page's code into the supervisor, and so into each worker. `doctor` runs them.
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--host", default="127.0.0.1", help="address to listen on (default: this machine only)"
        )
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--only",
            choices=[WEB, WORKERS],
            help="on several machines: just the web server and its indexer, or just the workers",
        )
        parser.add_argument("--workers", type=int, default=1, help="how many for each queue (default: 1)")

    def handle(
        self, *args: Any, host: str, port: int, only: str | None, workers: int, **options: Any
    ) -> None:
        if only and not (connection.vendor == "postgresql" and settings.REDIS_URL):
            raise CommandError(
                "--only needs DATABASE_URL and REDIS_URL, through which the hosts work together."
            )
        is_on_network = only != WORKERS and host not in ("localhost", "127.0.0.1", "::1")
        if settings.DEMO and is_on_network:
            raise CommandError(
                f"{settings.HOME} is the demo's home, where anyone can be an admin. Leave out --host."
            )
        if settings.ASSUMES_LOCAL_PROXY and is_on_network:
            raise CommandError(
                f"A proxy that reaches {host} from another machine would not be believed that a request came by "
                "https, and every page would redirect for ever. Give its address in STUDYSHELF_PROXIES."
            )
        if workers < 1:
            raise CommandError("--workers must be 1 or more. For none, use --only web.")
        with home_lock("serve"), ExitStack() as sockets, supervising() as supervisor:
            if only == WEB:
                self.index_before_listening(supervisor, host, port)
            if only != WORKERS:
                listener = sockets.enter_context(_listen(host, port))
            self.prepare(supervisor)
            stops: list[int] = []
            for number in STOP_SIGNALS:
                signal.signal(number, lambda number, _: stops.append(number))
            if only != WORKERS:
                supervisor.keep("web", fd=listener.fileno())
                supervisor.keep("indexer")
            if only != WEB:
                for queue in QUEUES * workers:
                    supervisor.keep("worker", queue, replaceable=True)
            with suppress(OSError):  # The log's disk may be full.
                if only == WORKERS:
                    self.stdout.write("Studyshelf's workers are running (Ctrl-C stops them).")
                else:
                    name = f"[{host}]" if ":" in host else host
                    self.announce(settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}")
                self.stdout.flush()
            _watch(supervisor, stops)
            self.stdout.write("Stopping.")

    def index_before_listening(self, supervisor: Supervisor, host: str, port: int) -> None:
        """A new host would find nothing. While it takes no connection, the proxy turns to the others."""
        _listen(host, port).close()
        if not (home_folder("index") / "current").exists():
            self.stdout.write("Building this host's search index…")
            if not supervisor.finish("reindex", call_command, "reindex"):
                raise CommandError("The search index could not be built.")

    def prepare(self, supervisor: Supervisor) -> None:
        """Runs once the port and the home folder are ours, before anything is served."""

    def announce(self, address: str) -> None:
        self.stdout.write(f"Studyshelf is at {address}/ (Ctrl-C stops it). Its data is in {settings.HOME}.")
        try:
            code = issue_setup_code(actor=SYSTEM)
        except Error as error:
            logger.warning("The database cannot be written: %s", error)
            return
        finally:
            connection.close()
        if code:
            # Not `reverse`, which would load every page's code.
            self.stdout.write(f"Create the first admin with this one-time link:\n  {address}/setup/{code}/")


def _listen(host: str, port: int) -> socket.socket:
    """Bound here, so that a busy port is a plain error and requests wait while the web server restarts."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        cause = str(error).partition(" (while")[0]
        raise CommandError(f"Cannot listen on {host}:{port}: {cause}. Choose another with --port.") from None


def _watch(supervisor: Supervisor, stops: list[int]) -> None:
    tidy_at = 0.0
    while not stops:
        supervisor.revive()
        if time.monotonic() > tidy_at:
            tidy_at = time.monotonic() + TIDY_EVERY
            try:
                tidy_home()
            except (OSError, DomainError) as error:
                logger.warning("The home folder cannot be tidied: %s", error)
        time.sleep(0.2)
