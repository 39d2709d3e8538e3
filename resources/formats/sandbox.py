"""Reading untrusted files in another process, under limits on time and memory.

Starting Python and the format libraries takes far longer than reading a usual file. So one helper process stays
while there is work, and forks a fresh child for each file (`helper.py`).
"""

import json
import subprocess
import sys
import threading
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from resources.formats.contents import Contents, Page, Problem, Unreadable
from resources.formats.kinds import Kind, kind_of


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory: int = 2**30


FOR_TEXT = Limits(seconds=60)
FOR_A_PAGE = Limits(seconds=10)

READERS = {
    Kind.PDF: "pdf:read_pdf",
    Kind.SLIDES: "office:read_slides",
    Kind.DOCUMENT: "office:read_document",
    Kind.WORKBOOK: "office:read_workbook",
    Kind.BOOK: "markup:read_book",
    Kind.HTML: "markup:read_html",
    Kind.MARKDOWN: "markup:read_markdown",
    Kind.NOTEBOOK: "markup:read_notebook",
    Kind.SUBTITLES: "plain:read_subtitles",
    Kind.TEXT: "plain:read_text",
    Kind.IMAGE: "pictures:read_image",
    Kind.VIDEO: "media:read_media",
    Kind.AUDIO: "media:read_media",
}
PAINTERS = {Kind.PDF: "pdf:draw_page", Kind.IMAGE: "pictures:draw_image"}


def read_contents(path: str, suffix: str, limits: Limits = FOR_TEXT) -> Contents:
    kind = kind_of(suffix)
    if kind not in READERS:
        return Contents(problem=Problem.OLD_FORMAT if kind == Kind.OLD_OFFICE else None)
    try:
        found = _helper.call(READERS[kind], [path, suffix], limits)
    except Unreadable as error:
        return Contents(problem=error.problem)
    return Contents(
        pages=[Page(*page) for page in found["pages"]],
        page_count=found["page_count"],
        seconds=found["seconds"],
        thumbnail=found["thumbnail"] and b64decode(found["thumbnail"]),
        problem=found["problem"] and Problem(found["problem"]),
    )


def draw(path: str, suffix: str, number: int) -> bytes:
    """A page of a PDF, or an image, as WebP. Raises Unreadable."""
    return b64decode(_helper.call(PAINTERS[kind_of(suffix)], [path, number], FOR_A_PAGE))


class _Helper:
    """Takes one file at a time, which also bounds the memory that a web process can ask for."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None

    def call(self, function: str, arguments: list[object], limits: Limits) -> Any:
        request = json.dumps([function, arguments, limits.seconds, limits.memory]).encode() + b"\n"
        with self.lock:
            # The helper leaves when it is idle, so the first try may find it gone.
            line = self._exchange(request) or self._exchange(request)
        if not line:
            raise ChildProcessError("The process that reads files does not start.")
        problem, result = json.loads(line)
        if problem:
            raise Unreadable(problem)
        return result

    def _exchange(self, request: bytes) -> bytes:
        process = self.process = self.process or _start()
        assert process.stdin
        assert process.stdout
        line = b""
        try:
            with suppress(BrokenPipeError):
                process.stdin.write(request)
                process.stdin.flush()
                line = process.stdout.readline()
        finally:
            if not line.endswith(b"\n"):
                self.process, line = None, b""
                process.kill()
                process.communicate()
        return line


def _start() -> subprocess.Popen[bytes]:
    # None of the portal's secrets, and no pool of threads whose stacks would count against the memory.
    environment = {"PYTHONPATH": ":".join([str(Path(__file__).parents[2]), *filter(None, sys.path)])}
    return subprocess.Popen(
        [sys.executable, "-P", "-X", "utf8", "-m", "resources.formats.helper"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment | {"OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
    )


_helper = _Helper()
