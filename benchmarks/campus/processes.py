"""Running the portal's processes, and watching what they use through Linux's /proc."""

import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLE_SECONDS = 0.5
IDLE_SHARE = 0.1  # of one core
LONGEST_SETTLING = 180


def family(pid: int) -> list[int]:
    """The process and all below it."""
    children: list[int] = []
    with suppress(OSError):
        for path in Path(f"/proc/{pid}/task").glob("*/children"):
            children += map(int, path.read_text().split())
    return [pid, *(member for child in children for member in family(child))]


def megabytes(pid: int, file: str, figure: str) -> float:
    with suppress(OSError, IndexError):  # It has just ended.
        return int(re.findall(rf"{figure}:\s+(\d+)", Path(f"/proc/{pid}/{file}").read_text())[0]) / 1024
    return 0


def _processor_seconds(pid: int) -> float:
    with suppress(OSError):
        return sum(int(p.read_text().split()[0]) for p in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
    return 0


class Running:
    """A Python module in a process of its own. Its output goes to `log`.

    `peak` is the most that it and its children held together when they were weighed. It adds up their proportional
    set sizes, so a page that they share counts once. Weighing holds them up, so it is not done while pages are timed.
    """

    def __init__(self, *arguments: str, log: Path, home: Path | None = None, fd: int | None = None) -> None:
        self.arguments, self.log, self.peak = arguments, log, 0.0
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-u", "-m", *arguments],
                cwd=ROOT,
                env=os.environ | ({"STUDYSHELF_HOME": str(home)} if home else {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[] if fd is None else [fd],
            )

    def weigh(self) -> float:
        """Returns the peak."""
        held = sum(megabytes(pid, "smaps_rollup", "Pss") for pid in family(self.process.pid))
        self.peak = max(self.peak, held)
        return self.peak

    def keep_weighing(self) -> None:
        def watch() -> None:
            while self.process.returncode is None:
                self.weigh()
                time.sleep(SAMPLE_SECONDS)

        threading.Thread(target=watch, daemon=True).start()

    def __enter__(self) -> Running:
        return self

    def __exit__(self, *error: object) -> None:
        self.process.send_signal(signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(15)
        self.process.kill()
        self.process.wait()

    def fault(self) -> RuntimeError:
        return RuntimeError(f"`{' '.join(self.arguments)}` failed:\n{self.log.read_text()[-2000:]}")

    def printed(self, pattern: str) -> str:
        while not (found := re.search(pattern, self.log.read_text())):
            if self.process.poll() is not None:
                raise self.fault()
            time.sleep(0.1)
        return found[1]


def settle(*running: Running) -> None:
    """Wait until they have finished starting: the indexer, for one, first checks every file."""

    def used() -> float:
        return sum(_processor_seconds(pid) for each in running for pid in family(each.process.pid))

    for _ in range(LONGEST_SETTLING):
        before = used()
        time.sleep(1)
        if abs(used() - before) < IDLE_SHARE:
            return
    raise RuntimeError(f"The portal is still busy {LONGEST_SETTLING} s after it started.")


def timed_command(*arguments: object, log: Path, home: Path | None = None) -> dict[str, float]:
    """A `studyshelf` command, from the start of Python to its end. It is weighed twice a second."""
    start = time.perf_counter()
    with Running("portal", *map(str, arguments), log=log, home=home) as running:
        running.keep_weighing()
        _, status, usage = os.wait4(running.process.pid, 0)
        running.process.returncode = os.waitstatus_to_exitcode(status)
    if running.process.returncode:
        raise running.fault()
    return {
        "seconds": time.perf_counter() - start,
        "processor": usage.ru_utime + usage.ru_stime,
        # The kernel's own figure for the largest process catches a peak between two samples.
        "megabytes": max(running.peak, usage.ru_maxrss / 1024),
    }


@dataclass(frozen=True)
class Server:
    port: int
    running: Running


@contextmanager
def serving(log: Path) -> Iterator[Server]:
    """`studyshelf serve`, as it comes."""
    with Running("portal", "serve", "--port", "0", log=log) as running:
        yield Server(int(running.printed(r"http://127\.0\.0\.1:(\d+)")), running)


@contextmanager
def probing(log: Path) -> Iterator[Server]:
    """The web server with the additions of `probe.py`, and the indexer beside it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, fd = listener.getsockname()[1], listener.fileno()
        web = Running("benchmarks.campus.probe", "web", "--fd", str(fd), log=log, fd=fd)
    with web, Running("portal", "indexer", log=log.with_suffix(".indexer.log")) as indexer:
        settle(web, indexer)
        yield Server(port, web)
