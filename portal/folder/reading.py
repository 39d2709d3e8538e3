"""Reads a data folder into compact columns, with users, resources and groups numbered from 0."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, tzinfo
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from portal.core.errors import Invalid
from portal.core.tables import Column, Table, fold, read_table
from portal.folder.layout import ACTIONS, FILES, LIMITS, TOTALS
from recommender.engine.data import Events, Floats, Ints, Memberships, Ratings, Trust

SUFFIXES = (".csv", ".tsv", ".xlsx")


class Numbering:
    """Gives text ids the numbers 0, 1, 2… in order of appearance."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def ids(self) -> list[str]:
        return list(self.numbers)

    def add(self, ids: Iterable[str]) -> NDArray[np.int32]:
        numbers = self.numbers
        return np.array([numbers.setdefault(text, len(numbers)) for text in ids], dtype=np.int32)

    def add_column(self, column: Column) -> NDArray[np.int32]:
        return self.add(column.values)[column.codes]


@dataclass(frozen=True)
class Folder:
    """The rows of users.csv and resources.csv take the first numbers; those after them are placeholders."""

    path: Path
    tables: dict[str, Table]
    users: Numbering
    resources: Numbering
    groups: Numbering
    events: Events
    ratings: Ratings
    rating_rows: Ints  # where each rating stands in its table
    trust: Trust
    memberships: Memberships
    notices: list[str]


def read_folder(path: Path, *, zone: tzinfo = UTC) -> Folder:
    """Times without an offset are in `zone`."""
    notices: list[str] = []
    tables = _tables(path, notices)
    # A catalogue may list a resource under each of its subjects, and a joined roster a person twice.
    for kind, keys in (("resources", ["id", "title"]), ("users", list(FILES["users"].columns))):
        table, tables[kind] = tables[kind], tables[kind].without_repeats(keys)
        if repeats := len(table) - len(tables[kind]):
            notices.append(f"{table.name}: rows skipped because they repeat an earlier one: {repeats:,}.")
    users, resources, groups = Numbering(), Numbering(), Numbering()
    users.add_column(tables["users"].ids("username", unique=True))
    resources.add_column(tables["resources"].ids("id", unique=True))
    users.add(filter(None, tables["resources"].column("owner").values))
    events = _events(tables["events"], users, resources, zone)
    ratings, rating_rows = _ratings(tables["ratings"], users, resources, zone, notices)
    trust = _trust(tables["trust"], users, notices)
    group = groups.add_column(tables["groups"].ids("group"))
    member = users.add_column(tables["groups"].ids("user"))
    kept = _last_of_each_pair(group, member)
    memberships = Memberships(group[kept], member[kept])
    users.add_column(tables["enrolments"].ids("user"))
    resources.add_column(tables["sections"].ids("resource"))
    return Folder(
        path, tables, users, resources, groups, events, ratings, rating_rows, trust, memberships, notices
    )


def split_list(cell: str) -> list[str]:
    """The different entries of a cell such as `python; loops`."""
    return list(dict.fromkeys(filter(None, map(str.strip, re.split("[;；]", cell)))))


def split_subject(cell: str) -> tuple[tuple[str, str], ...]:
    """`Finance | 金融 > Bonds | 债券`: from the top of the tree, each name with its Chinese one, if any."""
    steps = [step.partition("|") for step in cell.split(" > ") if step]
    return tuple((name.strip(), name_zh.strip()) for name, _, name_zh in steps)


def course_keys(table: Table) -> list[tuple[str, str]]:
    """Each row's course, which is known by its code and term."""
    table.ids("course")
    return list(zip(table.texts("course"), table.texts("term"), strict=True))


def _tables(path: Path, notices: list[str]) -> dict[str, Table]:
    if not path.is_dir():
        raise Invalid(f"{path} is not a folder. Name the folder that holds resources.csv or events.csv.")
    found: dict[str, Path] = {}
    for file in sorted(path.iterdir()):
        kind = file.stem.lower()
        if file.suffix.lower() not in SUFFIXES or file.name.startswith((".", "~$")):
            continue
        if kind in found:
            raise Invalid(f"The folder has both {found[kind].name} and {file.name}. Keep one of them.")
        if kind in FILES:
            found[kind] = file
        else:
            notices.append(f"{file.name} is not one of the data folder's files, and is ignored.")
    if not found:
        raise Invalid(f"{path} holds none of these files: {', '.join(f'{kind}.csv' for kind in FILES)}.")
    tables = {kind: Table(f"{kind}.csv", np.zeros(0, dtype=np.int32), {}, {}, []) for kind in FILES}
    for kind, file in found.items():
        table = read_table(file, FILES[kind].columns, required=FILES[kind].required, limits=LIMITS)
        if table.ignored:
            notices.append(f"{table.name}: these columns are ignored: {', '.join(table.ignored)}.")
        if _ends_in_a_total(table, FILES[kind].required[0]):
            notices.append(f"{table.name}: row {table.row_numbers[-1]} is taken for a total, and is skipped.")
            table = table.take(np.arange(len(table) - 1))
        tables[kind] = table
    return tables


def _ends_in_a_total(table: Table, key: str) -> bool:
    column = table.column(key)
    if len(table) < 2 or fold(column.values[column.codes[-1]]) not in TOTALS:
        return False
    return column.codes[-1] not in column.codes[:-1] and not table.texts("email")[-1]


def _events(table: Table, users: Numbering, resources: Numbering, zone: tzinfo) -> Events:
    user = users.add_column(table.ids("user"))
    resource = resources.add_column(table.ids("resource"))
    names = table.choices("action", ACTIONS, default="view")
    action = np.array([list(ACTIONS).index(name) for name in names.values], dtype=np.int8)[names.codes]
    time = table.times("time", zone=zone)
    order = _oldest_first(time)
    return Events(user[order], resource[order], action[order], time[order])


def _ratings(
    table: Table, users: Numbering, resources: Numbering, zone: tzinfo, notices: list[str]
) -> tuple[Ratings, Ints]:
    user = users.add_column(table.ids("user"))
    resource = resources.add_column(table.ids("resource"))
    value = table.numbers("rating", default=None)
    time = table.times("time", zone=zone)
    order = _oldest_first(time)
    rows = order[_last_of_each_pair(user[order], resource[order])]
    if replaced := len(table) - len(rows):
        notices.append(f"{table.name}: ratings replaced by the same user's later one: {replaced:,}.")
    return Ratings(user[rows], resource[rows], value[rows], time[rows]), rows


def _trust(table: Table, users: Numbering, notices: list[str]) -> Trust:
    user = users.add_column(table.ids("user"))
    trusted = users.add_column(table.ids("trusts"))
    weight = table.numbers("weight", default=1.0)
    rows = _last_of_each_pair(user, trusted)
    rows = rows[(user[rows] != trusted[rows]) & (weight[rows] > 0)]
    if skipped := len(table) - len(rows):
        notices.append(
            f"{table.name}: rows skipped (repeated, trust in oneself, or no weight above 0): {skipped:,}."
        )
    return Trust(user[rows], trusted[rows], weight[rows])


def _oldest_first(time: Floats) -> Ints:
    """Rows without a time come first, and equal times keep the file's order."""
    return np.argsort(np.nan_to_num(time, nan=-np.inf), kind="stable")


def _last_of_each_pair(first: Ints, second: Ints) -> Ints:
    pairs = first.astype(np.int64) << 32 | second
    _, from_the_end = np.unique(pairs[::-1], return_index=True)
    return np.sort(len(pairs) - 1 - from_the_end)
