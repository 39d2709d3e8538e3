"""A request to time, and sending it."""

import json
import time
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from http.client import HTTPConnection, HTTPMessage
from typing import Any
from urllib.parse import urlencode

STUDENT_MS, STAFF_MS = 50, 150


class Who(StrEnum):
    """`cast.py` says how each is chosen."""

    STUDENT = "student"
    ARRIVING = "arriving"  # a student who has not yet seen today's list
    UNPREPARED = "unprepared"  # the same, without a prepared list
    NEWCOMER = "newcomer"
    MEMBER = "member"  # of a study group
    GROUP_OWNER = "group owner"
    FIRST_MEMBER = "first member"  # to open their group today
    UNPREPARED_MEMBER = "unprepared member"  # the same, of a group without a prepared list
    VISITOR = "visitor"
    TEACHER = "teacher"
    ADMIN = "admin"


@dataclass(frozen=True)
class Call:
    """In `path`, `data` and `after`, a {name} is filled in by the method of that name in `arguments.py`."""

    who: Who
    path: str
    state: str = ""  # tells it from other calls to the same path
    _: KW_ONLY
    method: str = "GET"
    data: dict[str, Any] = field(default_factory=dict)
    status: int = 200
    in_place: bool = False  # as htmx sends it
    after: tuple[str, ...] = ()  # what the same person opens first, untimed
    no_target: str = ""  # why a read has none

    @property
    def is_api(self) -> bool:
        return self.path.startswith("/api/")

    @property
    def is_staff(self) -> bool:
        return self.who in (Who.TEACHER, Who.ADMIN)

    @property
    def name(self) -> str:
        notes = ", ".join(filter(None, [self.who if self.is_staff else "", self.state]))
        return f"{self.method} {self.path}".removeprefix("GET ") + (f" ({notes})" if notes else "")

    @property
    def target(self) -> int | None:
        if self.method != "GET" or self.no_target:
            return None
        return STAFF_MS if self.is_staff and not self.is_api else STUDENT_MS

    def encoded(self, data: dict[str, Any]) -> tuple[dict[str, str], bytes]:
        """Headers and body."""
        headers = {"HX-Request": "true"} if self.in_place else {}
        if self.method == "GET":
            return headers, b""
        kind, body = ("json", json.dumps(data)) if self.is_api else ("x-www-form-urlencoded", urlencode(data))
        return headers | {
            "Content-Type": f"application/{kind}",
            "Content-Length": str(len(body)),
        }, body.encode()


@dataclass(frozen=True)
class Answer:
    milliseconds: float
    headers: HTTPMessage
    body: bytes


@dataclass(frozen=True)
class Request:
    """A call by one person, with its arguments."""

    call: Call
    path: str
    headers: dict[str, str]
    body: bytes = b""
    after: tuple[Request, ...] = ()

    def send(self, port: int) -> Answer:
        """On a new connection, from connecting to the last byte. An unexpected status is an error."""
        for earlier in self.after:
            earlier.send(port)
        start, connection = time.perf_counter(), HTTPConnection("127.0.0.1", port, timeout=120)
        connection.request(self.call.method, self.path, self.body or None, self.headers)
        response = connection.getresponse()
        body = response.read()
        milliseconds = 1000 * (time.perf_counter() - start)
        connection.close()
        if response.status != self.call.status:
            raise RuntimeError(f"{self.call.name}: {self.path} answered {response.status}: {body[:300]!r}")
        return Answer(milliseconds, response.headers, body)

    def __bytes__(self) -> bytes:
        """As a proxy would pass it on."""
        headers = {"Host": "127.0.0.1", "Connection": "close"} | self.headers
        lines = [f"{self.call.method} {self.path} HTTP/1.1", *(f"{name}: {v}" for name, v in headers.items())]
        return "\r\n".join([*lines, "", ""]).encode() + self.body
