"""Text, code and subtitles."""

import re
from collections.abc import Iterator
from html import escape, unescape
from pathlib import Path

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

from portal.core.tables import decode_text
from resources.formats.contents import (
    MOST_CHARACTERS,
    PART_CHARACTERS,
    Contents,
    Page,
    Problem,
    Unreadable,
    in_parts,
)

# More than MOST_CHARACTERS in any encoding, so that a text which is cut here is also reported as cut.
MOST_BYTES = 5 * MOST_CHARACTERS
MOST_COLOURED = 300_000
CUE = re.compile(r"^[ \t]*([\d:]+)[.,]\d+[ \t]*-->.*\n((?:.+\n?)*)", re.MULTILINE)
# Pygments' own look-up by file name takes longer than colouring a file. Where languages share a suffix, the usual one.
LANGUAGES = {
    pattern[2:].lower(): aliases[0]
    for _name, aliases, patterns, _types in get_all_lexers(plugins=False)
    for pattern in patterns
    if aliases and pattern.startswith("*.")
} | {suffix: suffix for suffix in ("c", "r", "sql", "js", "xml", "php", "css", "asm", "v")}
LANGUAGES |= {"h": "c", "m": "matlab", "pl": "perl", "s": "gas"}


def read_text(path: str, suffix: str) -> Contents:
    try:
        text = text_of(path)
    except Unreadable:
        if suffix == "txt" or _lexer(suffix):
            raise
        return Contents()  # A data file or a program: nobody expects text from it.
    lexer = _lexer(suffix) if suffix != "txt" and len(text) <= MOST_COLOURED else None
    if lexer is None:
        return Contents.of(in_parts(_lines(text)))
    return Contents.of(in_parts(_coloured_lines(text, lexer), around='<pre class="code">{}</pre>'))


def read_subtitles(path: str, suffix: str) -> Contents:
    cues = (
        (time, " ".join(unescape(re.sub(r"<[^<>]*>|\{\\[^{}]*\}", "", words)).split()))
        for time, words in CUE.findall(text_of(path))
    )
    lines = (Page(words, f"<dt>{time}</dt><dd>{escape(words)}</dd>") for time, words in cues if words)
    return Contents.of(in_parts(lines, around='<dl class="facts">{}</dl>'))


def text_of(path: str) -> str:
    with Path(path).open("rb") as file:
        content = file.read(MOST_BYTES)
    if len(content) == MOST_BYTES:  # Stop at a line's end rather than inside a character.
        content = content.rpartition(b"\n")[0] or content
    return decoded(content)


def decoded(content: bytes) -> str:
    text = decode_text(content)
    if text is None or "\0" in text:
        raise Unreadable(Problem.ENCODING)
    return re.sub(r"\r\n?", "\n", text)


def _lexer(suffix: str) -> Lexer | None:
    return get_lexer_by_name(LANGUAGES[suffix], stripnl=False) if suffix in LANGUAGES else None


def _lines(text: str) -> Iterator[Page]:
    for line in text.rstrip("\n").split("\n"):
        for start in range(0, len(line) or 1, PART_CHARACTERS):
            yield Page(line[start : start + PART_CHARACTERS])


def _coloured_lines(text: str, lexer: Lexer) -> Iterator[Page]:
    """The whole text is coloured at once, since a part may begin inside a comment or a string."""
    coloured = highlight(text, lexer, HtmlFormatter(nowrap=True, classprefix="t-"))
    for line, html in zip(text.rstrip("\n").split("\n"), coloured.split("\n"), strict=False):
        yield Page(line, html + "\n")
