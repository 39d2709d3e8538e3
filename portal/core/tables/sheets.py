"""A file's bytes as rows of text. A file may be read in several ways; the header decides between them."""

import csv
import io
import zipfile
from collections.abc import Iterator
from datetime import date
from typing import Any

from charset_normalizer import from_bytes

from portal.core.errors import Invalid, TooLarge
from portal.core.tables.wording import gettext as _

Rows = Iterator[list[str]]

SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
XLSX_MARK = b"PK\x03\x04"
XLS_MARK = b"\xd0\xcf\x11\xe0"
MAX_CELL_CHARACTERS = 1_000_000
MAX_SHEETS = 20
# Sheet XML is about ten times as long as the same table in CSV.
MAX_EXPANSION = 10

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))


def decode_text(content: bytes) -> str | None:
    """The text in UTF-8, UTF-16, GB18030 or Windows-1252 bytes; None if they are none of these."""
    # Best first, by how usual the words look. Names are not usual, and bytes are not valid UTF-8 by chance.
    matches = from_bytes(content, cp_isolation=ENCODINGS, preemptive_behaviour=False, threshold=0.9)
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
    for separator in SEPARATORS:
        lines = io.TextIOWrapper(io.BytesIO(encoded), encoding="utf-8-sig", newline=None)
        yield csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _unreadable(name: str) -> Invalid:
    return Invalid(
        _("%(file)s cannot be read as a table. Save it as CSV (UTF-8) or XLSX, without a password.")
        % {"file": name}
    )


def _workbook_sheets(content: bytes, name: str, max_bytes: int) -> list[Rows]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked <= max_bytes * MAX_EXPANSION:
            workbook = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            return [_sheet_rows(sheet, name) for sheet in visible[:MAX_SHEETS]]
    except Exception as error:  # openpyxl has no error class of its own for a damaged file.
        raise _unreadable(name) from error
    raise TooLarge(
        _("%(file)s unpacks to more than %(limit)d MB. Split it, or save it as CSV.")
        % {"file": name, "limit": max_bytes * MAX_EXPANSION // 2**20}
    )


def _sheet_rows(sheet: Any, name: str) -> Rows:
    # Some programs record a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    try:
        for row in sheet.iter_rows():
            yield [_shown(cell) for cell in row]
    except Exception as error:
        raise _unreadable(name) from error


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
