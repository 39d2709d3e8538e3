"""Keeps the portal's processes running, and stops them together.

They are forked, so that they start at once and share the memory of what is loaded by then. For that to be safe,
the supervisor starts no thread and holds no connection when it forks.
"""

import gc
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NoReturn

from django.core.management import call_command
from django.db import connection
from setproctitle import setproctitle

from portal.core.errors import DomainError
from portal.core.home import home_folder

logger = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
RESTART_PAUSE = 3.0
STOP_GRACE = 5.0


class Child:
    """In a process group of its own, which ends when `lifeline`, a pipe that only the supervisor holds, closes."""

    def __init__(self, name: str, work: Callable[[], object], lifeline: tuple[int, int]) -> None:
        self.name, self.work, self.lifeline = name, work, lifeline
        self.start()

    def start(self) -> None:
        self.started = time.monotonic()
        self.status: int | None = None
        close_database()
        _flush()
        gc.freeze()  # Or collecting would write to every shared page.
        # Until the child has its own handlers, the supervisor's would swallow a signal to it.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            if not (pid := os.fork()):
                self._live()
            self.pid = pid
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)

    def has_ended(self) -> bool:
        if self.status is None and (ended := os.waitpid(self.pid, os.WNOHANG))[0]:
            self.status = os.waitstatus_to_exitcode(ended[1])
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)  # whatever it has started
        return self.status is not None

    def send(self, number: int) -> None:
        if not self.has_ended():
            os.kill(self.pid, number)

    def _live(self) -> NoReturn:
        """Never returns into the supervisor's code, whose stack it has."""
        status = 1
        try:
            # Not a new session: Linux would then share the processor equally, whatever a child's niceness.
            os.setpgid(0, 0)
            os.close(self.lifeline[1])
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # Or a terminal might stop it for writing.
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
            threading.Thread(target=self._die_with_supervisor, daemon=True).start()
            os.environ["STUDYSHELF_HOME"] = str(home_folder())
            os.chdir(home_folder())
            setproctitle(f"studyshelf {self.name}")
            self.work()
            status = 0
        except SystemExit as request:
            if isinstance(request.code, str):
                sys.stderr.write(f"{request.code}\n")
            status = request.code if isinstance(request.code, int) else int(bool(request.code))
        except DomainError as error:
            logger.error("%s", error)
        except Exception:
            logger.exception("`%s` failed", self.name)
        finally:
            _flush()
            os._exit(status)

    def _die_with_supervisor(self) -> None:
        os.read(self.lifeline[0], 1)
        os.killpg(0, signal.SIGKILL)


class Supervisor:
    def __init__(self) -> None:
        self.lifeline = os.pipe()
        self.children: list[Child] = []

    def keep(self, command: str, *arguments: str, **options: object) -> None:
        """Run a command, and run it again whenever it ends."""

        def run() -> None:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Logs go to standard error.
            call_command(command, *arguments, **options)

        self.children.append(Child(" ".join([command, *arguments]), run, self.lifeline))

    def finish(self, name: str, work: Callable[..., object], *arguments: object) -> bool:
        """Wait for work in a process that takes its memory with it. Says whether it went well."""
        self.children.append(child := Child(name, partial(work, *arguments), self.lifeline))
        while not child.has_ended():
            time.sleep(0.01)
        self.children.remove(child)
        return child.status == 0

    def revive(self) -> None:
        for child in self.children:
            if child.has_ended() and time.monotonic() - child.started > RESTART_PAUSE:
                if child.status:
                    logger.error("`%s` ended with %d; restarting it", child.name, child.status)
                try:
                    child.start()
                except OSError as error:
                    child.status = 0
                    logger.error("`%s` cannot be started: %s", child.name, error)

    def stop(self) -> None:
        for number in (signal.SIGTERM, signal.SIGKILL):
            for child in self.children:
                child.send(number)
            deadline = time.monotonic() + STOP_GRACE
            while not all(child.has_ended() for child in self.children) and time.monotonic() < deadline:
                time.sleep(0.05)


@contextmanager
def supervising() -> Iterator[Supervisor]:
    """Children are asked to stop on leaving, and killed if they do not."""
    supervisor = Supervisor()
    try:
        yield supervisor
    finally:
        supervisor.stop()
        for end in supervisor.lifeline:
            os.close(end)


def close_database() -> None:
    """Before a fork, or two processes would talk over one connection."""
    connection.close()
    if close_pool := getattr(connection, "close_pool", None):
        close_pool()


def _flush() -> None:
    with suppress(OSError):  # The log's disk may be full.
        sys.stdout.flush()
        sys.stderr.flush()
