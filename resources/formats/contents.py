"""What reading a file yields, and how a long text is cut into parts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

MOST_CHARACTERS = 2_000_000
MOST_PAGES = 5000
PART_CHARACTERS = 12_000


class Problem(StrEnum):
    """Why a file has no text, or not all of it."""

    ENCRYPTED = "encrypted"
    SCANNED = "scanned"
    DAMAGED = "damaged"
    EMPTY = "empty"
    ENCODING = "encoding"
    OLD_FORMAT = "old_format"
    TOO_SLOW = "too_slow"
    TOO_BIG = "too_big"
    CUT = "cut"


class Unreadable(Exception):
    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = Problem(problem)


class Page(NamedTuple):
    text: str
    html: str = ""  # the same, safe to put into a page, where the format has headings, tables or colours


@dataclass
class Contents:
    pages: list[Page] = field(default_factory=list)
    page_count: int = 0  # what the reader can turn to; a long PDF has more than `pages`
    seconds: float | None = None
    thumbnail: bytes | None = None
    problem: Problem | None = None

    @classmethod
    def of(cls, pages: Iterable[Page], *, without_text: Problem = Problem.EMPTY) -> Contents:
        """Takes pages until the limits are reached."""
        contents, room = cls(), MOST_CHARACTERS
        for page in pages:
            if room <= 0 or len(contents.pages) == MOST_PAGES:
                contents.problem = Problem.CUT
                break
            if len(page.text) > room:
                page, contents.problem = Page(page.text[:room]), Problem.CUT
            room -= len(page.text)
            contents.pages.append(Page(_storable(page.text), _storable(page.html)))
        contents.page_count = len(contents.pages)
        if not any(page.text.strip() for page in contents.pages):
            contents.problem = without_text
        return contents


def in_parts(blocks: Iterable[Page], *, around: str = "{}") -> Iterator[Page]:
    """Paragraphs, lines or rows, gathered into parts of a length to show at once. `around` wraps a part's HTML."""
    part: list[Page] = []
    length = 0
    for block in blocks:
        part.append(block)
        length += len(block.text) + len(block.html) // 10 + 1
        if length >= PART_CHARACTERS:
            yield joined(part, around=around)
            part, length = [], 0
    if part:
        yield joined(part, around=around)


def joined(blocks: list[Page], *, around: str = "{}") -> Page:
    html = "".join(block.html for block in blocks)
    return Page("\n".join(block.text for block in blocks), html and around.format(html))


def _storable(text: str) -> str:
    """PostgreSQL holds neither a null character nor half of a surrogate pair."""
    return text.replace("\0", "").encode(errors="ignore").decode()
