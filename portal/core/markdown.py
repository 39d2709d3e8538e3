"""Users' Markdown, as safe HTML or as plain text."""

import html
import re
from functools import cache
from typing import TYPE_CHECKING

import nh3
from django.utils.safestring import SafeString, mark_safe

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Raw HTML stays text, so that `List<T>` survives. Images become links: a page loads nothing from elsewhere.
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


def to_html(markdown: str) -> SafeString:
    """Headings move down a level, since the page has its own title."""
    parser = _parser()
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.type.startswith("heading_"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
    return mark_safe(nh3.clean(parser.renderer.render(tokens, parser.options, {})))


def summarise(markdown: str, length: int = 200) -> str:
    """The opening words of the text, without headings or markup."""
    opening = markdown[: 5 * length]
    if re.search(r"[#*_`\[>|&\\]|^\s*-", opening, re.MULTILINE):
        headings = {"h1", "h2", "h3", "h4", "h5", "h6"}
        opening = html.unescape(nh3.clean(_parser().render(opening), tags=set(), clean_content_tags=headings))
    text = " ".join(opening.split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
