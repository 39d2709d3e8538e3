"""Users' Markdown, as safe HTML or as plain text."""

import html
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import nh3
from django.utils.safestring import SafeString, mark_safe

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

LONGEST_REMEMBERED = 10_000  # characters
_ATTRIBUTES = nh3.ALLOWED_ATTRIBUTES | {f"h{level}": {"aria-level"} for level in range(2, 7)}
# Most descriptions: one line that starts with a letter, with nothing that Markdown or HTML gives a meaning.
_PLAIN_LINE = re.compile(r"[^\W\d_](?: *[^\s\x00-\x1f*_`~\[\]<>&\\])*+")


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # Raw HTML stays text, so that `List<T>` survives. Images become links: a page loads nothing from elsewhere.
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


def to_html(markdown: str) -> SafeString:
    """Headings move down a level, since the page has its own title."""
    if _PLAIN_LINE.fullmatch(markdown):
        return mark_safe(f"<p>{markdown}</p>\n")
    return _remembered(markdown) if len(markdown) <= LONGEST_REMEMBERED else _rendered(markdown)


def _rendered(markdown: str) -> SafeString:
    parser = _parser()
    tokens = parser.parse(markdown)
    above: list[str] = []
    for token in tokens:
        if token.type.startswith("heading_"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        if token.type == "heading_open":
            # Authors skip levels, which a screen reader would take for missing sections.
            above = [*(tag for tag in above if tag < token.tag), token.tag]
            if (level := len(above) + 1) != int(token.tag[1]):
                token.attrSet("aria-level", level)
    return mark_safe(nh3.clean(parser.renderer.render(tokens, parser.options, {}), attributes=_ATTRIBUTES))


_remembered = lru_cache(maxsize=256)(_rendered)


def summarise(markdown: str, length: int = 200) -> str:
    """The opening words of the text, without headings or markup."""
    opening = markdown[: 5 * length]
    if re.search(r"[#*_`\[>|&\\]|^\s*-", opening, re.MULTILINE):
        headings = {"h1", "h2", "h3", "h4", "h5", "h6"}
        opening = html.unescape(nh3.clean(_parser().render(opening), tags=set(), clean_content_tags=headings))
    text = " ".join(opening.split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
