"""Ids, numbers and times as people spell them. Each reader looks at the whole column to settle doubts."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from functools import cache
from unicodedata import normalize

from portal.core.errors import Invalid
from portal.core.phrases import gettext as _

NO_VALUE = {"", "na", "n/a", "null", "none", "-"}

SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|#+)")
ROUNDED_ID = re.compile(r"\d(\.\d+)?[eE]\+\d+")
GROUPED_ID = re.compile(r"[1-9]\d{0,2}([,\u00a0\u202f]\d{3})+")
ID_WITH_POINT = re.compile(r"\d+\.0")

PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
DECIMAL_COMMA = re.compile(r"[+-]?(\d{1,3}(\.\d{3})+|\d+),\d+")
GROUPED_BY_COMMAS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")

YEAR_LAST = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d{2})(?!\d)")
CHINESE_DATE = re.compile(r"(\d{4})\s*年\s*(\d{1,2})\s*月\s*(\d{1,2})\s*[日号]")
FOUR_DIGITS = re.compile(r"\d{4}")
SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)
YEARS = range(1900, 2200)


def id_reader(column: Sequence[str]) -> Callable[[str], str]:
    all_have_points = len(column) > 1 and all(map(ID_WITH_POINT.fullmatch, column))

    def read(text: str) -> str:
        if not text:
            raise _empty()
        if text.isdigit():
            return text
        if SPREADSHEET_ERROR.fullmatch(text):
            raise Invalid(_("“%(value)s” is a spreadsheet's error. Put the id there.") % {"value": text})
        if all_have_points or ROUNDED_ID.fullmatch(text) or GROUPED_ID.fullmatch(text):
            raise Invalid(
                _("“%(value)s” is an id saved as a number. Format the column as text and fill it again.")
                % {"value": text}
            )
        return text

    return read


def number_reader(column: Sequence[str], default: float | None) -> Callable[[str], float]:
    has_decimal_commas = any(
        DECIMAL_COMMA.fullmatch(text) and not EITHER_WAY.fullmatch(text) for text in column
    )

    def read(text: str) -> float:
        plain = normalize("NFKC", text).replace("−", "-")
        if plain.lower() in NO_VALUE:
            if default is None:
                raise _empty()
            return default
        # 1,234 is doubtful unless the column has decimal commas; 1.234 is doubtful if it has.
        if EITHER_WAY.fullmatch(plain) and ("," in plain) != has_decimal_commas:
            raise Invalid(
                _("“%(value)s” can be read in two ways. Use a decimal point, and no thousands separator.")
                % {"value": text}
            )
        if DECIMAL_COMMA.fullmatch(plain):
            plain = plain.replace(".", "").replace(",", ".")
        elif GROUPED_BY_COMMAS.fullmatch(plain):
            plain = plain.replace(",", "")
        if not PLAIN_NUMBER.fullmatch(plain) or not math.isfinite(float(plain)):
            raise Invalid(_("“%(value)s” is not a number.") % {"value": text[:60]})
        return float(plain)

    return read


def time_reader(column: Sequence[str], zone: tzinfo) -> Callable[[str], float]:
    @cache
    def day_first() -> bool | None:
        dates = [match for text in column if (match := YEAR_LAST.match(normalize("NFKC", text)))]
        first = any(int(match[1]) > 12 or match[2] == "." for match in dates)
        second = any(int(match[3]) > 12 for match in dates)
        return first if first != second else None

    def read(text: str) -> float:
        if text.lower() in NO_VALUE:
            return math.nan
        with suppress(ValueError, ArithmeticError):
            moment = _iso(text) or _spelled(normalize("NFKC", text), day_first(), zone)
            if moment and moment.year in YEARS:
                return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
        raise Invalid(
            _("“%(value)s” is not a date. Write it like 2024-01-31 or 2024-01-31 14:30.")
            % {"value": text[:60]}
        )

    return read


def _empty() -> Invalid:
    return Invalid(_("This cell needs a value. Fill it, or delete the row."))


def _iso(text: str) -> datetime | None:
    # Without the dash, fromisoformat would take some counts of milliseconds for a date and an hour.
    if text[4:5] != "-":
        return None
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _spelled(text: str, day_first: bool | None, zone: tzinfo) -> datetime | None:
    if PLAIN_NUMBER.fullmatch(text):
        return _counted(float(text), zone)
    from dateutil import parser

    text = CHINESE_DATE.sub(r"\1-\2-\3 ", text)
    year_last = YEAR_LAST.match(text)
    if year_last and day_first is None and int(year_last[1]) != int(year_last[3]):
        raise Invalid(
            _("In “%(value)s”, day and month cannot be told apart. Write it like 2024-01-31.")
            % {"value": text}
        )
    if not year_last and not FOUR_DIGITS.search(text):
        return None
    # dateutil fills in whatever is missing, so a whole date is one that two defaults agree on.
    one, other = (
        parser.parse(text, default=default, dayfirst=bool(year_last and day_first), tzinfos=_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    return one if one == other else None


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise ValueError(f"{name} may stand for several time zones")
    return seconds


def _counted(number: float, zone: tzinfo) -> datetime | None:
    """Spreadsheet days, 20240131, Unix seconds and Unix milliseconds, whose ranges do not meet."""
    if 20_000 <= number < 80_000:
        return SPREADSHEET_DAY_ZERO + timedelta(seconds=round(number * 86_400))
    if 19_000_000 <= number < 22_000_000:
        return datetime.strptime(str(int(number)), "%Y%m%d")
    if 1e8 <= number < 5e9:
        return datetime.fromtimestamp(number, zone)
    if 1e11 <= number < 5e12:
        return datetime.fromtimestamp(number / 1000, zone)
    return None
