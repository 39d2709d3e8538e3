import gc
import ipaddress
import os
import socket
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.management.base import BaseCommand
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from portal.core.signals import web_starting
from portal.core.web.turns import InTurns
from portal.supervisor import close_database

# A request makes more objects than Python's 700 between collections, and frees nearly all of them by itself.
YOUNG_OBJECTS = 20_000


class Handler(WSGIHandler):
    def __call__(self, environ: Any, start_response: Any) -> Any:
        """Django leaves it to the server to drop the body after a HEAD, and gunicorn warns each time it does."""
        response = super().__call__(environ, start_response)
        if environ["REQUEST_METHOD"] != "HEAD":
            return response
        response.close()
        return []


class Server(BaseApplication):
    def __init__(self, fd: int) -> None:
        self.fd = fd
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.fd}",
            "workers": settings.WEB_PROCESSES or max(2, min(os.process_cpu_count() or 2, 8)),
            "worker_class": "gthread",
            "threads": 8,
            "preload_app": True,
            "proc_name": "studyshelf web",
            "graceful_timeout": 3,
            "limit_request_line": 8190,
            "forwarded_allow_ips": ",".join(settings.TRUSTED_PROXIES),
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> InTurns:
        """Load what every process needs before they fork, so that they share its memory."""
        # The REST framework loads this if it can, and with it PostgreSQL's driver. No model has its fields.
        sys.modules.setdefault("django.contrib.postgres", None)  # type: ignore[arg-type]
        handler = Handler()
        get_resolver().check()
        web_starting.send(Server)
        close_database()
        gc.freeze()
        gc.set_threshold(YOUNG_OBJECTS)
        return InTurns(handler)


class Command(BaseCommand):
    help = "The web server alone, on a listening socket. `serve` starts it."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--fd", type=int, required=True, help="file descriptor of the socket")

    def handle(self, *args: Any, fd: int, **options: Any) -> None:
        with socket.socket(fileno=os.dup(fd)) as listener:
            address = listener.getsockname()[0]
        if not settings.PUBLIC_URL:
            # Whoever opens the portal to a network without naming it may reach it by any of its names.
            settings.ALLOWED_HOSTS.append(address if ipaddress.ip_address(address).is_loopback else "*")
        Server(fd).run()
