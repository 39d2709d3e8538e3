"""HTML and what becomes HTML: web pages, Markdown, notebooks and EPUB."""

import json
import posixpath
import re
from collections.abc import Iterator
from html import escape, unescape
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

import lxml.etree
import lxml.html
import nh3

from portal.core.markdown import to_html
from resources.formats.contents import PART_CHARACTERS, Contents, Page, Problem, Unreadable, in_parts
from resources.formats.packages import package_at
from resources.formats.pictures import cover
from resources.formats.plain import decoded, text_of

BLOCKS = [
    *("article", "blockquote", "br", "caption", "dd", "div", "dt", "figcaption", "hr", "li", "p", "pre"),
    *("section", "tr", "h1", "h2", "h3", "h4", "h5", "h6"),
]
INLINE = ["a", "b", "code", "del", "em", "i", "s", "strong", "sub", "sup", "u"]
CLEANER = nh3.Cleaner(
    tags={*BLOCKS, *INLINE, "dl", "ol", "ul", "table", "thead", "tbody", "td", "th"},
    clean_content_tags={"script", "style", "title", "template", "noscript", "svg"},
    attributes={"a": {"href"}, "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}, "ol": {"start"}},
    url_relative="deny",
)
LINE_BREAK = re.compile(rf"</?(?:{'|'.join(BLOCKS)})>")
XML = lxml.etree.XMLParser(resolve_entities=False, recover=True)


def read_html(path: str, suffix: str) -> Contents:
    return Contents.of(_parts(text_of(path)))


def read_markdown(path: str, suffix: str) -> Contents:
    return Contents.of(_parts(to_html(text_of(path))))


def read_notebook(path: str, suffix: str) -> Contents:
    """Its prose and code, without the outputs."""
    notebook = json.loads(Path(path).read_bytes())
    cells = [(cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]]
    html = (to_html(text) if kind == "markdown" else f"<pre>{escape(text)}</pre>" for kind, text in cells)
    return Contents.of(_parts("".join(html)))


def read_book(path: str, suffix: str) -> Contents:
    book = package_at(path)
    package_name = _xml(book, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = _xml(book, package_name)
    names = {
        item.get("id"): posixpath.normpath(posixpath.join(package_name, "..", unquote(item.get("href"))))
        for item in package.iterfind(".//{*}item")
    }
    chapters = [names[entry.get("idref")] for entry in package.iterfind(".//{*}itemref")]
    if "META-INF/encryption.xml" in book.namelist():  # It may list only fonts.
        locked = _xml(book, "META-INF/encryption.xml").iterfind(".//{*}CipherReference")
        if any(unquote(entry.get("URI", "")) in chapters for entry in locked):
            raise Unreadable(Problem.ENCRYPTED)
    contents = Contents.of(part for name in chapters for part in _parts(_chapter(book.read(name))))
    covers = package.xpath("//*[@properties='cover-image']/@id | //*[@name='cover']/@content")
    if covers and names.get(covers[0]) in book.namelist():
        contents.thumbnail = cover(book.read(names[covers[0]]))
    return contents


def _xml(book: ZipFile, name: str) -> lxml.etree._Element:
    return lxml.etree.fromstring(book.read(name), XML)


def _chapter(xhtml: bytes) -> str:
    """Read as HTML, an XHTML `<title/>` would never end and would swallow the chapter."""
    return re.sub(r"<(?:title|script|style)\b[^<>]*/>", "", decoded(xhtml))


def _parts(html: str) -> Iterator[Page]:
    # The page has its own title.
    safe = re.sub(r"<(/?)h1>", r"<\1h2>", CLEANER.clean(html))
    blocks = (Page(_text(block), block) for block in _blocks(lxml.html.fromstring(f"<div>{safe}</div>")))
    return in_parts(block for block in blocks if block.text)


def _blocks(container: lxml.html.HtmlElement) -> Iterator[str]:
    """Its children, each with the text that runs on from it, and the children of those too long to show at once."""
    run = escape(container.text or "")
    for child in container:
        html = lxml.html.tostring(child, encoding="unicode", with_tail=False)
        if child.tag in INLINE or child.tag == "br":
            run += html
        else:
            yield run
            run = ""
            is_long = child.tag in ("div", "section", "article") and len(html) > PART_CHARACTERS
            yield from _blocks(child) if is_long else [html]
        run += escape(child.tail or "")
    yield run


def _text(html: str) -> str:
    lines = LINE_BREAK.sub("\n", re.sub(r"</t[dh]>\s*", "\t", html))
    return re.sub(r"\n\s+", "\n", unescape(nh3.clean(lines, tags=set()))).strip()
