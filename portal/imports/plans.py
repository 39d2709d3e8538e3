"""What an import would do with each row of a table."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from django.db import models
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from portal.core.errors import Invalid
from portal.core.tables import Limits, Table, fold, read_table


class Outcome(models.TextChoices):
    REFUSE = "refuse", _("Refused")
    SUSPEND = "suspend", _("Leavers")
    ADD = "add", _("New")
    CHANGE = "change", _("Changed")
    SAME = "same", _("Unchanged")


@dataclass(frozen=True)
class Wanted:
    """A column that an import can use, and the other headers that it may have, the likeliest first."""

    label: Promise
    spellings: tuple[str, ...]


@dataclass
class Line:
    row: int | None  # as a spreadsheet numbers it; a leaver has none
    subject: str
    outcome: Outcome = Outcome.SAME
    notes: list[str] = field(default_factory=list)
    has_warning: bool = False
    # What applying it writes.
    key: Any = None
    changes: dict[str, Any] = field(default_factory=dict)

    def warn(self, note: str) -> None:
        self.has_warning = True
        self.notes.append(note)

    def refuse(self, refusal: Invalid, table: Table) -> None:
        self.outcome, self.changes, self.notes = Outcome.REFUSE, {}, [refusal.message]
        if header := table.headers.get(refusal.field or ""):
            self.notes = [
                _("Column %(column)s: %(message)s") % {"column": header, "message": refusal.message}
            ]


@dataclass(frozen=True)
class Plan:
    lines: list[Line]

    def having(self, *outcomes: Outcome) -> list[Line]:
        return [line for line in self.lines if line.outcome in outcomes]

    @property
    def counts(self) -> list[tuple[Outcome, int]]:
        found = Counter(line.outcome for line in self.lines)
        return [(outcome, found[outcome]) for outcome in Outcome if found[outcome]]

    @property
    def has_work(self) -> bool:
        return bool(self.having(Outcome.ADD, Outcome.CHANGE, Outcome.SUSPEND))


def read_whole(source: Path | IO[bytes], name: str, wanted: Mapping[str, Wanted], limits: Limits) -> Table:
    """Every column under its own header, so that a person can still say which is which."""
    likely = [spelling for key, column in wanted.items() for spelling in (key, *column.spellings)]
    return read_table(source, name=name, limits=limits, likely=likely)


def guess_columns(table: Table, wanted: Mapping[str, Wanted]) -> dict[str, str]:
    """For each wanted column that the table seems to have, its header."""
    headers = {fold(header): header for header in reversed(table.columns)}
    guesses = {
        key: next(filter(None, (headers.get(fold(spelling)) for spelling in (key, *column.spellings))), "")
        for key, column in wanted.items()
    }
    return {key: header for key, header in guesses.items() if header}
