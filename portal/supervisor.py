"""Keeps the portal's processes running, and stops them together."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from portal.core.home import home_folder

logger = logging.getLogger(__name__)

SUPERVISED = "STUDYSHELF_SUPERVISED"
RESTART_PAUSE = 3.0
STOP_GRACE = 5.0


class Child:
    """One `studyshelf` command, in a process group of its own."""

    def __init__(self, *arguments: str, pass_fds: Sequence[int] = ()) -> None:
        self.arguments, self.pass_fds = arguments, pass_fds
        self._start()

    def _start(self) -> None:
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "portal", *self.arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # Their logs go to standard error.
            cwd=home_folder(),
            env=os.environ
            | {
                SUPERVISED: "1",
                "STUDYSHELF_HOME": str(home_folder()),
                "PYTHONPATH": str(Path(__file__).resolve().parent.parent),
            },
            pass_fds=self.pass_fds,
            # Not a new session: Linux would then share the processor equally, whatever a child's niceness.
            process_group=0,
        )

    def revive(self) -> None:
        if self.process.poll() is not None and time.monotonic() - self.started > RESTART_PAUSE:
            logger.error(
                "`%s` ended with %d; restarting it", " ".join(self.arguments), self.process.returncode
            )
            self.kill()
            self._start()

    def kill(self) -> None:
        """End it and whatever it has started."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


@contextmanager
def supervising() -> Iterator[list[Child]]:
    """Children added to the list are asked to stop on leaving, and killed if they do not."""
    children: list[Child] = []
    try:
        yield children
    finally:
        for child in children:
            child.process.terminate()
        deadline = time.monotonic() + STOP_GRACE
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(max(deadline - time.monotonic(), 0))
            child.kill()


def die_with_supervisor() -> bool:
    """In a child, watch the pipe that closes when the supervisor dies, however it dies. Says if this is one."""
    if not os.environ.pop(SUPERVISED, ""):
        return False

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
    return True
