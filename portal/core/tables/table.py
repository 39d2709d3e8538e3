"""A table that has been read, and its columns as ids, numbers, times or choices."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo

import numpy as np
from numpy.typing import NDArray

from portal.core.errors import Invalid
from portal.core.phrases import gettext as _
from portal.core.phrases import listed
from portal.core.tables import cells

MAX_FAULTS_SHOWN = 10


def fold(spelling: str) -> str:
    """What is left of a header or a choice without letter case, width, spaces and joining marks."""
    return re.sub(r"[\s_\-*:.\u200b\ufeff]", "", unicodedata.normalize("NFKC", spelling).casefold())


@dataclass(frozen=True)
class Column:
    """Each different text once, in order of appearance, and for each row the place of its text."""

    values: list[str]
    codes: NDArray[np.int32]

    def texts(self) -> list[str]:
        return [self.values[code] for code in self.codes.tolist()]

    def take(self, rows: NDArray[np.integer]) -> Column:
        places: dict[int, int] = {}
        codes = [places.setdefault(code, len(places)) for code in self.codes[rows].tolist()]
        return Column([self.values[code] for code in places], np.array(codes, dtype=np.int32))

    def mapped(self, change: Callable[[str], str]) -> Column:
        changed = list(map(change, self.values))
        if changed == self.values:
            return self
        places: dict[str, int] = {}
        moved = np.array([places.setdefault(value, len(places)) for value in changed], dtype=np.int32)
        return Column(list(places), moved[self.codes])


@dataclass(frozen=True)
class Table:
    """Rows are counted from 0; `row_numbers` has the numbers that a spreadsheet shows for them.

    A column that the file lacks reads as empty. A method that meets bad cells raises `Invalid`, naming them.
    """

    name: str
    row_numbers: NDArray[np.int32]
    columns: dict[str, Column]
    headers: dict[str, str]
    ignored: list[str]

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __contains__(self, key: str) -> bool:
        return key in self.columns

    def column(self, key: str) -> Column:
        return self.columns.get(key) or Column([""][: len(self)], np.zeros(len(self), dtype=np.int32))

    def texts(self, key: str) -> list[str]:
        return self.column(key).texts()

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's number and its cells, for the columns that the file has."""
        texts = {key: self.texts(key) for key in self.columns}
        for row, number in enumerate(self.row_numbers.tolist()):
            yield number, {key: column[row] for key, column in texts.items()}

    def with_columns(self, chosen: Mapping[str, str]) -> Table:
        """Of a table read under its own headers: the chosen headers' columns, under new keys."""
        ignored = [
            key for key, column in self.columns.items() if key not in chosen.values() and any(column.values)
        ]
        columns = {key: self.columns[header] for key, header in chosen.items()}
        return replace(self, columns=columns, headers=dict(chosen), ignored=ignored)

    def without_repeats(self, keys: Iterable[str]) -> Table:
        """Of rows that agree in these columns, the first."""
        _, rows = np.unique([self.column(key).codes for key in keys], axis=1, return_index=True)
        return self if len(rows) == len(self) else self.take(np.sort(rows))

    def take(self, rows: NDArray[np.integer]) -> Table:
        columns = {key: column.take(rows) for key, column in self.columns.items()}
        return replace(self, row_numbers=self.row_numbers[rows], columns=columns)

    def parsed[Value](self, key: str, parse: Callable[[str], Value]) -> list[Value]:
        """Each row's value. `parse` sees each different text once, and refuses one by raising `Invalid`."""
        values = self._parse(key, parse)
        return [values[code] for code in self.column(key).codes.tolist()]

    def built[Value](self, build: Callable[[int], Value], columns: Mapping[str, str]) -> list[Value]:
        """`build(row)` for each row. A refusal's field names its column, or is a key of `columns`."""

        def place(row: int, fault: Invalid) -> Invalid:
            field = fault.field or next(iter(self.columns))
            return self.refusal(row, columns.get(field, field), fault.message)

        return _all_or_faults(range(len(self)), build, place)

    def ids(self, key: str, *, unique: bool = False) -> Column:
        column = self.column(key)
        self._parse(key, cells.id_reader(column.values))
        if unique and len(column.values) < len(self):
            # Codes count up in order of appearance, so the first repeat is the first to fall behind.
            row = int(np.argmax(column.codes != np.arange(len(self))))
            code = column.codes[row]
            message = _("“%(value)s” is already in row %(row)d. Keep one of the two rows.")
            raise self.refusal(
                row, key, message % {"value": column.values[code], "row": self.row_numbers[code]}
            )
        return column

    def numbers(self, key: str, *, default: float | None = np.nan) -> NDArray[np.float64]:
        """An empty cell gives `default`, or is refused if that is None."""
        return self._array(key, cells.number_reader(self.column(key).values, default))

    def times(self, key: str, *, zone: tzinfo = UTC) -> NDArray[np.float64]:
        """Seconds since 1970, NaN where empty. A time without an offset is in `zone`."""
        return self._array(key, cells.time_reader(self.column(key).values, zone))

    def choices(self, key: str, spellings: Mapping[str, tuple[str, ...]], *, default: str) -> Column:
        """The column with each text replaced by the choice that it spells."""
        known = {fold(other): choice for choice, others in spellings.items() for other in (choice, *others)}

        def choose(text: str) -> str:
            if text and fold(text) not in known:
                raise Invalid(
                    _("“%(value)s” is not one of: %(choices)s.")
                    % {"value": text[:60], "choices": listed(spellings)}
                )
            return known[fold(text)] if text else default

        self._parse(key, choose)
        return self.column(key).mapped(choose)

    def refusal(self, row: int, key: str, message: str) -> Invalid:
        return Invalid(
            _("%(file)s, row %(row)d, column %(column)s: %(message)s")
            % {
                "file": self.name,
                "row": self.row_numbers[row],
                "column": self.headers.get(key, key),
                "message": message,
            }
        )

    def _array(self, key: str, parse: Callable[[str], float]) -> NDArray[np.float64]:
        return np.array(self._parse(key, parse), dtype=np.float64)[self.column(key).codes]

    def _parse[Value](self, key: str, parse: Callable[[str], Value]) -> list[Value]:
        column = self.column(key)

        def place(code: int, fault: Invalid) -> Invalid:
            return self.refusal(int(np.argmax(column.codes == code)), key, fault.message)

        return _all_or_faults(column.values, parse, place)


def _all_or_faults[Item, Value](
    items: Iterable[Item], convert: Callable[[Item], Value], place: Callable[[int, Invalid], Invalid]
) -> list[Value]:
    values = []
    faults: list[str] = []
    for number, item in enumerate(items):
        try:
            values.append(convert(item))
        except Invalid as fault:
            if len(faults) == MAX_FAULTS_SHOWN:
                faults.append(_("Later rows have faults too."))
                break
            faults.append(place(number, fault).message)
    if faults:
        raise Invalid("\n".join(faults))
    return values
