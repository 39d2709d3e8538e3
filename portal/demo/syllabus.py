"""The courses and resources that `content/` describes."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

CONTENT = Path(__file__).parent / "content"


@dataclass(frozen=True, eq=False)
class Handout:
    """`form` is a file's suffix, or "page", "link" or "chart".

    Each of `updates` is the note of a later version, which adds one of the body's last parts.
    `story` is "restricted", "scheduled", "trashed" or "pushed" (by fake accounts).
    """

    id: str
    course: str
    section: str
    subject: tuple[str, ...]
    level: str
    language: str
    licence: str
    owner: str
    title: str
    type: str
    form: str
    tags: str
    about: str
    body: str = ""
    url: str = ""
    caption: str = ""
    table: list[list[Any]] = field(default_factory=list)
    updates: list[str] = field(default_factory=list)
    story: str = ""

    def parts(self, version: int) -> list[tuple[str, str]]:
        """The heading and text of each part of the body that a version has."""
        parts = [part.partition("\n") for part in f"\n{self.body}".split("\n## ")[1:]]
        missing = len(self.updates) + 1 - version
        return [(heading, text.strip()) for heading, _, text in parts[: len(parts) - missing]]


@dataclass(frozen=True, eq=False)
class Syllabus:
    code: str
    title: str
    about: str
    language: str
    teacher: str
    handouts: list[Handout]


@cache
def content(name: str) -> dict[str, Any]:
    return tomllib.loads((CONTENT / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def syllabuses() -> dict[str, Syllabus]:
    """By course code."""
    paths = {
        point.partition(" | ")[0]: (top, subject, point)
        for top, subjects in content("subjects").items()
        for subject, points in subjects.items()
        for point in points
    }
    found = {}
    for file in sorted((CONTENT / "courses").glob("*.toml")):
        course = content(f"courses/{file.stem}")
        code = course["code"]
        shared = {"language": course["language"], "licence": course["licence"], "owner": course["teacher"]}
        placed = [(section, resource) for section in course["sections"] for resource in section["resources"]]
        handouts = [
            Handout(
                f"{code}-{number:02}",
                code,
                section["title"],
                paths[section["point"]],
                section["level"],
                **shared | resource,
            )
            for number, (section, resource) in enumerate(placed, 1)
        ]
        found[code] = Syllabus(
            code, course["title"], course["about"], course["language"], course["teacher"], handouts
        )
    return found


def all_handouts() -> list[Handout]:
    return [handout for syllabus in syllabuses().values() for handout in syllabus.handouts]
