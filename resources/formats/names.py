"""What the names of files and folders propose: titles, sections and an order."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
CHINESE_NUMBER = re.compile(r"(?<=第)([一二三四五六七八九]?)(十?)([一二三四五六七八九]?)")
DIGITS = {digit: value for value, digit in enumerate("一二三四五六七八九", 1)}


@dataclass(frozen=True)
class Proposal:
    path: str
    title: str
    folder: str
    is_archive: bool  # A ZIP inside a folder, such as a lab's starter code, is meant to stay whole.


def propose(paths: Iterable[str]) -> list[Proposal]:
    """In the order that a person would put them, without what operating systems and editors leave behind."""
    split = [(_parts(path), path) for path in paths]
    kept = [(parts, path) for parts, path in split if parts and not any(map(_is_clutter, parts))]
    kept.sort(
        key=lambda each: ([natural_order(folder) for folder in each[0][:-1]], natural_order(each[0][-1]))
    )
    # One folder around all the others is the course itself.
    tops = {parts[0] for parts, _ in kept if len(parts) > 1}
    outer = int(len(tops) == 1 and any(len(parts) > 2 for parts, _ in kept))
    return [
        Proposal(
            path,
            title=(_words(PurePosixPath(parts[-1]).stem) or parts[-1])[:300],
            folder=" / ".join(map(_words, parts[outer:-1]))[:200],
            is_archive=len(parts) == 1 and path.lower().endswith(".zip"),
        )
        for parts, path in kept
    ]


def _parts(path: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", path)) if part.strip(". ")]


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in CLUTTER


def _words(name: str) -> str:
    """Hyphens stand for spaces only in a name that has no others, and never inside a date or a range."""
    spaced = name.replace("_", " ").replace("%20", " ")
    if " " not in spaced:
        spaced = re.sub(r"(?<!\d)-|-(?!\d)", " ", spaced)
    words = " ".join(spaced.split())
    return words[:1].upper() + words[1:] if words.islower() else words


def natural_order(name: str) -> list[str | int]:
    """Week 2 comes before Week 10, and 第二讲 before 第十讲."""
    pieces = re.split(r"([0-9]{1,18})", CHINESE_NUMBER.sub(_in_digits, name.casefold()))
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _in_digits(number: re.Match[str]) -> str:
    first, ten, last = number.groups()
    return str(DIGITS.get(first, 1) * 10 + DIGITS.get(last, 0) if ten else DIGITS.get(first, ""))
