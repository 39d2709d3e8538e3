"""Times `serve` to its first page, and weighs its processes, with the demo's data. Linux only.

python -m benchmarks.startup [--starts 3]

RSS counts a page that processes share once for each of them; PSS counts it once.
"""

import os
import socket
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from benchmarks.campus.processes import ROOT, family, megabytes

LINGER = 35  # seconds; workers and the reader of files keep what they loaded for up to 30
UPLOADS = 10
ANEW = {"Connection": "close"}  # so that every web process gets some of the requests
PAGES = ("/", "/search/?q=graph", "/search/?q=数据", "/resources/1/", "/resources/2/")


@contextmanager
def running(command: str, home: Path) -> Iterator[tuple[int, str, float]]:
    """Yields its process id, its address, and the seconds from its start to its first page."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, start = f"http://127.0.0.1:{port}", time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, ROOT / "manage.py", command, "--port", str(port)],
        env=os.environ | {"STUDYSHELF_HOME": str(home)},
        stdout=subprocess.DEVNULL,
    )
    try:
        while True:
            assert process.poll() is None, f"`{command}` ended"
            with suppress(requests.ConnectionError):
                requests.get(f"{address}/sign-in/").raise_for_status()
                break
            time.sleep(0.02)
        yield process.pid, address, time.perf_counter() - start
    finally:
        process.terminate()
        process.wait()


def signed_in(address: str, account: str = "student") -> requests.Session:
    browser = requests.Session()
    browser.get(f"{address}/sign-in/")
    form = {"account": account, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    home_page = browser.post(f"{address}/demo/sign-in/", form)
    assert (home_page.status_code, home_page.url) == (200, f"{address}/")
    return browser


def processor_seconds(pid: int) -> float:
    """Of all its processes so far, those that have ended included. A busy machine changes this less than the clock."""
    ticks = 0
    for member in family(pid):
        with suppress(OSError):
            ticks += sum(map(int, Path(f"/proc/{member}/stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def wait_until_idle(pid: int) -> None:
    spent = -1.0
    while (now := processor_seconds(pid)) - spent > 0.3:
        spent = now
        time.sleep(5)
    time.sleep(LINGER)


def weigh(when: str, pid: int) -> None:
    print(f"\n{when}\n{'RSS':>6}{'PSS':>6}  MB")
    totals = [0.0, 0.0]
    for member in family(pid):
        sizes = [megabytes(member, "smaps_rollup", figure) for figure in ("Rss", "Pss")]
        title = Path(f"/proc/{member}/cmdline").read_text().replace("\0", " ").strip()
        print(f"{sizes[0]:6.0f}{sizes[1]:6.0f}  {'serve' if member == pid else title[:40]}")
        totals = [total + size for total, size in zip(totals, sizes, strict=True)]
    print(f"{totals[0]:6.0f}{totals[1]:6.0f}  all")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--starts", type=int, default=3)
    starts = parser.parse_args().starts
    with TemporaryDirectory() as folder:
        home = Path(folder, "demo")
        with running("demo", Path(folder)) as (pid, _address, seconds):
            print(f"`demo` to its first page, making up and training a campus: {seconds:.1f} s")
            wait_until_idle(pid)
            weigh("Idle after that", pid)
        first_pages, home_pages, spent = [], [], []
        for _ in range(starts):
            with running("serve", home) as (pid, address, seconds):
                spent.append(processor_seconds(pid))
                start = time.perf_counter()
                signed_in(address)
                first_pages.append(seconds)
                home_pages.append(seconds + time.perf_counter() - start)
        for name, times in (("its first page", first_pages), ("a student's home page", home_pages)):
            print(f"`serve` to {name}: median {statistics.median(times):.1f} s, slowest {max(times):.1f} s")
        print(f"Processor time until the first page, on all cores: median {statistics.median(spent):.1f} s")
        with running("serve", home) as (pid, address, _seconds):
            student = signed_in(address)
            time.sleep(5)
            weigh("5 s after the first home page", pid)
            for page in PAGES * 20:
                student.get(address + page, headers=ANEW).raise_for_status()
            teacher = signed_in(address, "teacher")
            for number in range(UPLOADS):
                form = {"title": "Notes", "csrfmiddlewaretoken": teacher.cookies["csrftoken"]}
                file = {"file": ("notes.txt", f"Notes on graphs, part {number}")}
                teacher.post(
                    f"{address}/api/v1/resources/", form, files=file, headers=ANEW
                ).raise_for_status()
            wait_until_idle(pid)
            weigh(f"Idle after {20 * len(PAGES)} pages and searches, and {UPLOADS} uploads", pid)


if __name__ == "__main__":
    main()
