"""Finds a table's header, and reads the columns that the caller knows."""

import csv
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import IO

import numpy as np

from portal.core.errors import Invalid, TooLarge
from portal.core.phrases import gettext as _
from portal.core.phrases import listed
from portal.core.tables.sheets import MAX_CELL_CHARACTERS, Rows, readings
from portal.core.tables.table import Column, Table, fold
from portal.core.tables.writing import unguarded

ROWS_ABOVE_HEADER = 30
# Small enough that a batch is freed before the garbage collector would walk it.
BATCH = 500
# A table that was copied from a chat or a README ends in its code fence.
NO_ROW = ("", "```")


@dataclass(frozen=True)
class Limits:
    megabytes: int = 20
    rows: int = 200_000
    columns: int = 200


UPLOAD_LIMITS = Limits()


@dataclass(frozen=True)
class _Header:
    cells: list[str]
    number: int
    below: Rows
    # Known names found, then cells filled.
    score: tuple[int, int]


def read_table(
    source: Path | IO[bytes],
    columns: Mapping[str, Sequence[str]] | None = None,
    *,
    required: Sequence[str] = (),
    name: str | None = None,
    limits: Limits = UPLOAD_LIMITS,
    likely: Sequence[str] = (),
) -> Table:
    """Read a CSV or XLSX file.

    `columns` maps each wanted column to the other headers that it may have, the likeliest first. Without
    it, every column is read under its own header, and `likely` headers help to find their row.
    `required` columns must be there, but may have gaps.
    """
    name = name or Path(str(getattr(source, "name", "table"))).name
    known = {fold(spelling) for key, others in (columns or {}).items() for spelling in (key, *others)}
    known.update(map(fold, likely))
    content = _content(source, name, limits)
    headers = (_header(rows, known) for rows in readings(content, name, limits.megabytes * 2**20))
    header = max(filter(None, headers), key=lambda header: header.score, default=None)
    if header is None:
        raise Invalid(_("%(file)s is empty. Its first row should name the columns.") % {"file": name})
    if len(header.cells) > limits.columns:
        raise TooLarge(
            _("%(file)s has more than %(limit)d columns. Delete those that are not needed.")
            % {"file": name, "limit": limits.columns}
        )
    labels = [cell or f"#{place + 1}" for place, cell in enumerate(header.cells)]
    places = _places(labels, columns, name) if columns else _own_places(labels)
    for key in required:
        if key not in places:
            raise Invalid(
                _("%(file)s has no column “%(column)s”. Its header, in row %(row)d, reads: %(header)s")
                % {"file": name, "column": key, "row": header.number, "header": listed(labels)[:200]}
            )
    numbers, read = _body(header, places, name, limits)
    ignored = [cell for place, cell in enumerate(header.cells) if cell and place not in places.values()]
    return Table(name, numbers, read, {key: labels[place] for key, place in places.items()}, ignored)


def _content(source: Path | IO[bytes], name: str, limits: Limits) -> bytes:
    most = limits.megabytes * 2**20
    if isinstance(source, Path):
        try:
            content = source.read_bytes() if source.stat().st_size <= most else None
        except OSError as error:
            raise Invalid(
                _("%(file)s cannot be opened: %(reason)s.") % {"file": source, "reason": error.strerror}
            ) from error
    else:
        content = source.read(most + 1)
    if content is None or len(content) > most:
        raise TooLarge(
            _("%(file)s is larger than %(limit)d MB. Split it into smaller files.")
            % {"file": name, "limit": limits.megabytes}
        )
    return content


def _header(rows: Rows, known: set[str]) -> _Header | None:
    """The row near the top that names most of the known columns; failing that, the first of the fullest."""
    top: list[list[str]] = []
    failure = None
    try:
        top.extend(islice(rows, ROWS_ABOVE_HEADER + 1))
    except csv.Error as error:  # Usual under a wrong separator. It counts only if this reading is chosen.
        failure = error
    scores = []
    for row in top:
        found = len(known.intersection(fold(cell) for cell in row[:1000] if len(cell) < 100))
        # A data row may be fuller than a header that has an unnamed column, but it is no wider.
        scores.append((found, len(row) if 2 * sum(map(bool, row)) > len(row) or found else 0))
    filled = [place for place, row in enumerate(top) if "".join(row).strip()]
    if not filled:
        return None
    best = max(filled, key=lambda place: (scores[place][0], 0 if scores[place][0] else scores[place][1]))

    def below() -> Rows:
        yield from top[best + 1 :]
        if failure:
            raise failure
        yield from rows

    cells = [unguarded(cell.strip()) for cell in top[best]]
    while not cells[-1]:
        cells.pop()
    return _Header(cells, best + 1, below(), scores[best])


def _own_places(labels: list[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, label in enumerate(labels):
        places[f"#{place + 1}" if label in places else label] = place
    return places


def _places(labels: list[str], columns: Mapping[str, Sequence[str]], name: str) -> dict[str, int]:
    folded = [fold(label) for label in labels]
    places = {}
    for key, others in columns.items():
        spelling = next((fold(other) for other in (key, *others) if fold(other) in folded), None)
        if spelling is None:
            continue
        places[key] = folded.index(spelling)
        if folded.count(spelling) > 1:
            raise Invalid(
                _("%(file)s has two columns named “%(column)s”. Rename or delete one.")
                % {"file": name, "column": labels[places[key]]}
            )
    return places


def _body(
    header: _Header, places: dict[str, int], name: str, limits: Limits
) -> tuple[np.ndarray, dict[str, Column]]:
    numbers = array("i")
    codes = {key: array("i") for key in places}
    seen: dict[str, dict[str, int]] = {key: defaultdict(count().__next__) for key in places}
    for batch_numbers, cells in _batches(header, name, limits):
        numbers.extend(batch_numbers)
        for key, place in places.items():
            codes[key].extend(map(seen[key].__getitem__, cells[place]))
    read = {
        key: Column(list(seen[key]), np.asarray(codes[key])).mapped(lambda cell: unguarded(cell.strip()))
        for key in places
    }
    return np.asarray(numbers), read


def _batches(
    header: _Header, name: str, limits: Limits
) -> Iterator[tuple[Sequence[int], list[tuple[str, ...]]]]:
    """Row numbers as a spreadsheet shows them, and the cells of those rows column by column."""
    width = len(header.cells)
    first = header.number + 1
    while batch := _next_batch(header.below, first, name):
        numbers: Sequence[int] = range(first, first + len(batch))
        first += len(batch)
        if first - header.number - 1 > limits.rows:
            raise TooLarge(
                _("%(file)s has more than %(limit)d rows. Split it into smaller files.")
                % {"file": name, "limit": limits.rows}
            )
        if set(map(len, batch)) == {width}:
            cells = list(zip(*batch, strict=True))
            if all(map(str.strip, cells[0])):
                yield numbers, cells
                continue
        kept = {
            number: _fitted(row, width, number, name)
            for number, row in zip(numbers, batch, strict=True)
            if "".join(row).strip() not in NO_ROW
        }
        if kept:
            yield list(kept), list(zip(*kept.values(), strict=True))


def _next_batch(rows: Rows, first: int, name: str) -> list[list[str]]:
    batch: list[list[str]] = []
    try:
        batch.extend(islice(rows, BATCH))
    except csv.Error as error:
        raise Invalid(
            _(
                "%(file)s, row %(row)d: a quotation mark is not closed, or a cell has more than %(limit)d "
                'characters. Inside a quoted cell, write a quotation mark twice ("").'
            )
            % {"file": name, "row": first + len(batch), "limit": MAX_CELL_CHARACTERS}
        ) from error
    return batch


def _fitted(row: list[str], width: int, number: int, name: str) -> list[str]:
    if extra := "".join(row[width:]).strip():
        raise Invalid(
            _(
                "%(file)s, row %(row)d: “%(value)s” stands beyond the last named column. Name its column, "
                "or put quotation marks around a cell that holds the separator."
            )
            % {"file": name, "row": number, "value": extra[:60]}
        )
    return row[:width] + [""] * (width - len(row))
