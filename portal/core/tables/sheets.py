"""A file's bytes as rows of text. A file may be read in several ways; the header decides between them."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from charset_normalizer import from_bytes

from portal.core.errors import Invalid, TooLarge
from portal.core.phrases import gettext as _
from portal.core.zips import MOST_EXPANSION, USUAL_PACKING, expands_hugely, unpacked_size

Rows = Iterator[list[str]]

SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
XLSX_MARK = b"PK\x03\x04"
XLS_MARK = b"\xd0\xcf\x11\xe0"
MAX_CELL_CHARACTERS = 1_000_000
MAX_SHEETS = 20
# Sheet XML is about ten times as long as the same table in CSV.
XML_FOR_EACH_BYTE = 10
HARMLESS_XML = 8 * 2**20
# No spreadsheet has more columns. A longer row is refused before it is parsed, which takes many times its size.
WIDEST_ROW = 16_384
# Of a sheet's row. Formatting alone can stretch it far beyond any table.
CELLS_READ = 1000
QUOTED = re.compile(rb'"[^"]*"')
XML_CELL = re.compile(rb"<(?:\w+:)?c[\s/>]")

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))


def decode_text(content: bytes) -> str | None:
    """The text in UTF-8, UTF-16, GB18030 or Windows-1252 bytes; None if they are none of these."""
    # Best first, by how usual the words look. Names are not usual, and bytes are not valid UTF-8 by chance.
    # Under any real threshold, UTF-8 that is full of symbols would be dropped as a mess.
    matches = from_bytes(content, cp_isolation=ENCODINGS, preemptive_behaviour=False, threshold=1000)
    match = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
    return None if match is None else str(match)


def readings(content: bytes, name: str, max_bytes: int) -> Iterator[Rows]:
    """The rows of each visible sheet of a workbook, or of a text under each separator."""
    if content.startswith(XLSX_MARK):
        yield from _workbook_sheets(content, name, max_bytes)
        return
    text = None if content.startswith(XLS_MARK) else decode_text(content)
    if text is None:
        raise _unreadable(name)
    if "\0" in text:
        raise Invalid(
            _("%(file)s has a null character in line %(line)d. Save it as CSV (UTF-8) or XLSX, without it.")
            % {"file": name, "line": text.count("\n", 0, text.index("\0")) + 1}
        )
    # StringIO would hold four bytes a character, for each separator.
    encoded = text.encode()
    _check_width_of_lines(encoded, name)
    for separator in SEPARATORS:
        lines = io.TextIOWrapper(io.BytesIO(encoded), encoding="utf-8-sig", newline=None)
        yield csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _unreadable(name: str) -> Invalid:
    return Invalid(
        _("%(file)s cannot be read as a table. Save it as CSV (UTF-8) or XLSX, without a password.")
        % {"file": name}
    )


def _too_wide(name: str) -> TooLarge:
    return TooLarge(
        _("%(file)s has a row with thousands of columns. Delete those that are not needed.") % {"file": name}
    )


def _check_width_of_lines(content: bytes, name: str) -> None:
    for line in io.BytesIO(content if b"\n" in content else content.replace(b"\r", b"\n")):
        if len(line) > WIDEST_ROW:
            outside = QUOTED.sub(b"", line[: 4 * MAX_CELL_CHARACTERS])
            if max(map(outside.count, SEPARATORS.encode())) >= WIDEST_ROW:
                raise _too_wide(name)


def _workbook_sheets(content: bytes, name: str, max_bytes: int) -> list[Rows]:
    from openpyxl import load_workbook

    with _parsing(name):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_expansion(archive, len(content), name, max_bytes * XML_FOR_EACH_BYTE)
            _check_width_of_sheets(archive, name)
        workbook = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
        visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        return [_sheet_rows(sheet, name) for sheet in visible[:MAX_SHEETS]]


@contextmanager
def _parsing(name: str) -> Iterator[None]:
    try:
        yield
    except TooLarge, MemoryError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file.
        raise _unreadable(name) from error


def _check_expansion(archive: zipfile.ZipFile, size: int, name: str, max_bytes: int) -> None:
    if unpacked_size(archive) > max_bytes:
        raise TooLarge(
            _("%(file)s unpacks to more than %(limit)d MB. Split it, or save it as CSV.")
            % {"file": name, "limit": max_bytes // 2**20}
        )
    if expands_hugely(archive, size, harmless_size=HARMLESS_XML):
        raise TooLarge(
            _("%(file)s unpacks to more than %(times)d times its own size. Save it as CSV.")
            % {"file": name, "times": MOST_EXPANSION}
        )
    if any(entry.compress_type not in USUAL_PACKING for entry in archive.infolist()):
        raise _unreadable(name)


def _check_width_of_sheets(archive: zipfile.ZipFile, name: str) -> None:
    for entry in archive.infolist():
        if "worksheets/" in entry.filename:
            with archive.open(entry) as sheet:
                cells = 0
                while chunk := sheet.read(2**16):
                    cells = 0 if b"row>" in chunk else cells + len(XML_CELL.findall(chunk))
                    if cells > WIDEST_ROW:
                        raise _too_wide(name)


def _sheet_rows(sheet: Any, name: str) -> Rows:
    # Some programs record a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    with _parsing(name):
        for row in sheet.iter_rows():
            if len(row) > CELLS_READ and row[-1].value is not None:
                raise _too_wide(name)
            yield [_shown(cell) for cell in row[:CELLS_READ]]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        # Under the format 00000 a spreadsheet stores 123 and shows 00123.
        digits = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        return str(int(value)).zfill(digits)
    return str(value)
