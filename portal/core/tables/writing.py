"""CSV that opens safely in a spreadsheet, and that `read_table` reads back unchanged."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

# A spreadsheet would run such a cell. Apostrophes in front count too, so that the guard can be undone.
FORMULA = re.compile(r"[\s']*[=+\-@＝＋－＠]")


def guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell


class _Echo:
    def write(self, line: str) -> str:
        return line


def csv_lines(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Lines for a download. They begin with the byte-order mark that Excel needs to show Chinese."""
    writer = csv.writer(_Echo())
    yield "\ufeff"
    for row in chain([header], rows):
        yield writer.writerow(map(guarded, row))


def write_table(
    path: Path, header: Sequence[object], rows: Iterable[Sequence[object]], *, for_people: bool = True
) -> None:
    """With `for_people=False` the file is plain CSV for another program: no mark and no guards."""
    with path.open("w", encoding="utf-8", newline="") as file:
        if for_people:
            file.writelines(csv_lines(header, rows))
        else:
            csv.writer(file).writerows(chain([header], rows))
