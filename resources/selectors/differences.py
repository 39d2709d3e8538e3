"""What changed from one version to the next."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from django.utils.translation import gettext as _

from portal.core.phrases import listed
from resources.models import Version

SHORT_FIELDS = ("title", "type", "subject", "tags", "level", "language", "licence", "url", "file_name")
CONTEXT_LINES = 2
# Comparing is quadratic at worst, so beyond these sizes it is done more coarsely.
MOST_LINES = 5000
MOST_WORDS = 1500
WORD = re.compile(r"[A-Za-z0-9]+|\s+|.")

# A stretch of a line: its kind ("same", "removed" or "added") and its text.
Run = tuple[str, str]


@dataclass(frozen=True)
class DetailChange:
    name: str
    label: str
    before: str
    after: str


@dataclass(frozen=True)
class TextChange:
    name: str
    label: str
    passages: list[list[Run]]  # an empty passage stands for unchanged lines that are left out
    is_cut: bool


def differences(earlier: Version | None, version: Version) -> dict[str, Any]:
    """Its `details` and `texts` that changed since the `earlier` one, if there is one."""
    return {
        "earlier": earlier,
        "details": _changed_details(earlier, version) if earlier else [],
        "texts": _changed_texts(earlier, version) if earlier else [],
    }


def _changed_details(before: Version, after: Version) -> list[DetailChange]:
    return [
        DetailChange(name, _label(name), _shown(before, name), _shown(after, name))
        for name in SHORT_FIELDS
        if getattr(before, name) != getattr(after, name)
        or (name == "file_name" and before.file_id != after.file_id)
    ]


def _changed_texts(before: Version, after: Version) -> list[TextChange]:
    texts = [
        (name, _label(name), getattr(before, name), getattr(after, name)) for name in ("description", "body")
    ]
    if before.file_id != after.file_id:
        texts.append(("file", _("Text of the file"), _file_text(before), _file_text(after)))
    return [_compare(name, label, old, new) for name, label, old, new in texts if old != new]


def _label(name: str) -> str:
    return str(Version._meta.get_field(name).verbose_name)  # type: ignore[union-attr]


def _shown(version: Version, name: str) -> str:
    display = getattr(version, f"get_{name}_display", None)
    value = display() if display else getattr(version, name)
    return listed(value) if isinstance(value, list) else str(value or "")


def _file_text(version: Version) -> str:
    return "\n".join(version.file.text_pages.values_list("text", flat=True)) if version.file else ""


def _compare(name: str, label: str, old: str, new: str) -> TextChange:
    old_lines, new_lines = ([line for line in text.splitlines() if line.strip()] for text in (old, new))
    is_cut = max(len(old_lines), len(new_lines)) > MOST_LINES
    old_lines, new_lines = old_lines[:MOST_LINES], new_lines[:MOST_LINES]
    passages: list[list[Run]] = []
    for group in SequenceMatcher(None, old_lines, new_lines).get_grouped_opcodes(CONTEXT_LINES):
        if passages:
            passages.append([])
        for _tag, old_from, old_to, new_from, new_to in group:
            passages.append(
                list(_runs("\n".join(old_lines[old_from:old_to]), "\n".join(new_lines[new_from:new_to])))
            )
    return TextChange(name, label, passages, is_cut)


def _runs(old: str, new: str) -> Iterator[Run]:
    """Word by word, and in Chinese character by character."""
    old_words, new_words = WORD.findall(old), WORD.findall(new)
    if max(len(old_words), len(new_words)) > MOST_WORDS:
        old_words, new_words = [old], [new]
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old_words, new_words).get_opcodes():
        removed, added = "".join(old_words[old_from:old_to]), "".join(new_words[new_from:new_to])
        runs = [("same", added)] if tag == "equal" else [("removed", removed), ("added", added)]
        yield from (run for run in runs if run[1])
