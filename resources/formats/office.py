"""DOCX, PPTX and XLSX."""

from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from typing import Any, BinaryIO

import docx
import openpyxl
import pptx

from resources.formats.contents import Contents, Page, Problem, Unreadable, in_parts, joined
from resources.formats.packages import package_at
from resources.formats.pictures import cover

# Office keeps an encrypted document inside its older kind of file, which starts with these bytes.
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
MOST_COLUMNS = 200
TABLE = "<table>{}</table>"


def read_document(path: str, suffix: str) -> Contents:
    document = docx.Document(_opened(path))
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    return Contents.of(in_parts(_blocks(document.element.body, styles)))


def read_slides(path: str, suffix: str) -> Contents:
    """Without the speaker's notes, which are not meant for the class."""
    contents = Contents.of(_slide(slide) for slide in pptx.Presentation(_opened(path)).slides)
    with package_at(path) as package:
        if "docProps/thumbnail.jpeg" in package.namelist():
            contents.thumbnail = cover(package.read("docProps/thumbnail.jpeg"))
    return contents


def read_workbook(path: str, suffix: str) -> Contents:
    workbook = openpyxl.load_workbook(_opened(path), read_only=True, data_only=True)
    sheets = (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible")
    return Contents.of(part for sheet in sheets for part in _sheet_parts(sheet))


def _opened(path: str) -> BinaryIO:
    file = Path(path).open("rb")  # noqa: SIM115 (the process ends with the reading)
    if file.read(len(COMPOUND_FILE)) == COMPOUND_FILE:
        is_locked = "Encrypt".encode("utf-16-le") in file.read(2**26)
        raise Unreadable(Problem.ENCRYPTED if is_locked else Problem.OLD_FORMAT)
    package_at(path)
    file.seek(0)
    return file


def _blocks(container: Any, styles: dict[str, str]) -> Iterator[Page]:
    """Paragraphs and tables in reading order. Word and PowerPoint give their elements the same local names."""
    for element in container.iterchildren("{*}*"):
        name = _name(element)
        if name == "tbl":
            rows = ([_words(cell) for cell in row.iterfind("{*}tc")] for row in element.iterfind("{*}tr"))
            yield from in_parts(map(_row, rows), around=TABLE)
        elif name == "p" and (text := _words(element)):
            style = element.find("{*}pPr/{*}pStyle")
            style_name = styles.get(style.val, "") if style is not None else ""
            yield _block("h3" if style_name.startswith(("heading", "title")) else "p", text)
        elif name not in ("p", "Fallback"):
            yield from _blocks(element, styles)


def _words(element: Any) -> str:
    """With equations and text boxes, which the libraries' own `text` leaves out."""
    return "".join(_pieces(element)).strip()


def _pieces(element: Any) -> Iterator[str]:
    name = _name(element)
    if name == "t":
        yield element.text or ""
    elif name in ("br", "tab", "p", "oMath"):
        yield " "
    elif name in ("den", "sup", "sub") and len(element):
        yield {"den": "/", "sup": "^", "sub": "_"}[name]
    if name not in ("Fallback", "pPr") and element.find("{*}rPr/{*}vanish") is None:
        is_grouped = name in ("num", "den", "sup", "sub") and len("".join(element.itertext("{*}t"))) > 1
        inner = "".join(piece for child in element.iterchildren("{*}*") for piece in _pieces(child))
        yield f"({inner})" if is_grouped else inner


def _name(element: Any) -> str:
    return element.tag.rpartition("}")[2]


def _slide(slide: Any) -> Page:
    blocks = list(_blocks(slide.element, {}))
    if slide.shapes.title is not None and (title := _words(slide.shapes.title.element)):
        lines = list(_blocks(slide.shapes.title.element, {}))
        blocks = [_block("h3", title), *(block for block in blocks if block not in lines)]
    return joined(blocks)


def _sheet_parts(sheet: Any) -> Iterator[Page]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    rows = (
        ["" if value is None else str(value).removesuffix(" 00:00:00") for value in row[:MOST_COLUMNS]]
        for row in sheet.iter_rows(values_only=True)
    )
    for part in in_parts((_row(cells) for cells in rows if any(cells)), around=TABLE):
        yield joined([_block("h3", sheet.title), part])


def _block(tag: str, text: str) -> Page:
    return Page(text, f"<{tag}>{escape(text)}</{tag}>")


def _row(cells: Iterable[str]) -> Page:
    blocks = [_block("td", cell) for cell in cells]
    return Page("\t".join(cell.text for cell in blocks).strip(), joined(blocks, around="<tr>{}</tr>").html)
