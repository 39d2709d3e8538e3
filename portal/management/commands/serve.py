import logging
import signal
import socket
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError, close_old_connections
from django.urls import reverse

from accounts.actors import SYSTEM
from accounts.services.setup import issue_setup_code
from portal.core import worker
from portal.core.heartbeats import SCHEDULER, start_heartbeat
from portal.core.home import home_lock
from portal.core.jobs import QUEUES
from portal.supervisor import Child, supervising

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Run the portal: web server, workers and scheduler. Ctrl-C stops them all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--host", default="127.0.0.1", help="address to listen on (default: this machine only)"
        )
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        with home_lock("serve"), _listen(host, port) as listener, supervising() as children:
            self.prepare()
            stop = threading.Event()
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, lambda *_: stop.set())
            children.append(Child("web", "--fd", str(listener.fileno()), pass_fds=[listener.fileno()]))
            children.append(Child("indexer"))
            children.extend(Child("worker", queue) for queue in QUEUES)
            worker.schedule_periodic_jobs()
            start_heartbeat(SCHEDULER)
            name = f"[{host}]" if ":" in host else host
            self.announce(settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}")
            self.stdout.flush()
            while not stop.wait(1):
                for child in children:
                    child.revive()
                _sweep()
            self.stdout.write("Stopping.")

    def prepare(self) -> None:
        """Runs once the port and the home folder are ours, before anything is served."""

    def announce(self, address: str) -> None:
        self.stdout.write(f"Studyshelf is at {address}/ (Ctrl-C stops it). Its data is in {settings.HOME}.")
        if code := issue_setup_code(actor=SYSTEM):
            link = address + reverse("accounts:first_admin", args=[code])
            self.stdout.write(f"Create the first admin with this one-time link:\n  {link}")


def _listen(host: str, port: int) -> socket.socket:
    """Bound here, so that a busy port is a plain error and requests wait while the web server restarts."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        cause = str(error).partition(" (while")[0]
        raise CommandError(f"Cannot listen on {host}:{port}: {cause}. Choose another with --port.") from None


def _sweep() -> None:
    try:
        worker.sweep()
    except DatabaseError as error:
        logger.warning("The scheduler cannot reach the database: %s", error)
    close_old_connections()
