"""The geometry of charts. Positions are percentages, so a chart fits any width while its text keeps its size."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from typing import Any

from django.utils import timezone
from django.utils.formats import date_format, number_format

Value = float | None  # None, like NaN, leaves a gap

MOST_STEPS = 5
LOOKS = 5  # the colours and dashes that charts.css has
MOST_DOTS = 40


@dataclass(frozen=True)
class Mark:
    at: str
    text: str


@dataclass(frozen=True)
class Line:
    name: str
    look: int
    path: str
    dots: str


@dataclass(frozen=True)
class Column:
    """One moment: the strip that answers a pointer, and a row of the table."""

    left: str
    width: str
    label: str
    values: list[tuple[str, str]]


@dataclass(frozen=True)
class LineChart:
    lines: list[Line]
    levels: list[Mark]
    moments: list[Mark]
    columns: list[Column]


@dataclass(frozen=True)
class Bar:
    label: str
    value: str
    width: str
    link: str


def line_chart(
    moments: Sequence[object], series: Mapping[Any, Sequence[Value]], unit: str = "", top: Value = None
) -> LineChart | None:
    """One value of each series for each moment, evenly spaced. None where there is nothing to draw."""
    values = {str(name): [_finite(value) for value in row] for name, row in series.items()}
    known = [value for row in values.values() for value in row if value is not None]
    if not known:
        return None
    levels = _levels(min(0, *known), max(top or 0, *known), whole=not unit and all(v % 1 == 0 for v in known))
    width = 100 / len(moments)
    xs = [(index + 0.5) * width for index in range(len(moments))]

    def y(value: float) -> float:
        return 100 * (levels[-1] - value) / (levels[-1] - levels[0])

    lines = [
        _line(
            name,
            look % LOOKS,
            [None if v is None else f"{x:.2f} {y(v):.2f}" for x, v in zip(xs, row, strict=True)],
        )
        for look, (name, row) in enumerate(values.items())
    ]
    labelled = sorted({0, (len(moments) - 1) // 2, len(moments) - 1})
    return LineChart(
        lines=lines,
        levels=[Mark(f"{y(level):.2f}%", shown(level, unit)) for level in levels],
        moments=[Mark(f"{xs[index]:.2f}%", _moment(moments[index])) for index in labelled],
        columns=[
            Column(
                f"{index * width:.2f}%",
                f"{width:.2f}%",
                _moment(moment),
                [(name, shown(row[index], unit)) for name, row in values.items()],
            )
            for index, moment in enumerate(moments)
        ],
    )


def bar_chart(rows: Iterable[Sequence[Any]], unit: str = "", top: Value = None) -> list[Bar]:
    """Rows are (label, value) or (label, value, link). A full bar is `top`, or else the largest value."""
    listed = [(str(label), _finite(value), "".join(link)) for label, value, *link in rows]
    full = max([top or 0, *(value or 0 for _, value, _ in listed)]) or 1
    return [
        Bar(label, shown(value, unit), f"{100 * max(value or 0, 0) / full:.2f}%", link)
        for label, value, link in listed
    ]


def shown(value: Value, unit: str = "") -> str:
    """To three figures, or whole. With the unit "%", the value is a share of 1."""
    if value is None:
        return "–"
    value = value * 100 if unit == "%" else value
    rounded = round(value) if abs(value) >= 100 else float(f"{value:.3g}")
    text = f"{rounded:,}" if isinstance(rounded, int) else number_format(rounded).removesuffix(".0")
    return f"{text}{unit}"


def _finite(value: Value) -> Value:
    return float(value) if value is not None and math.isfinite(value) else None


def _levels(low: float, high: float, *, whole: bool) -> list[float]:
    """Round numbers that enclose the values."""
    rough = ((high - low) or 1) / MOST_STEPS
    power = 10 ** math.floor(math.log10(rough))
    step = max(next(m * power for m in (1, 2, 5, 10) if m * power >= rough), 1 if whole else 0)
    first = math.floor(low / step)
    return [step * n for n in range(first, max(math.ceil(round(high / step, 9)), first + 1) + 1)]


def _line(name: str, look: int, points: list[str | None]) -> Line:
    stretches = [list(filter(None, run)) for is_known, run in groupby(points, bool) if is_known]
    # A point between two gaps has no line, so it needs its dot however many there are.
    dotted = [point for run in stretches for point in run if len(run) == 1 or len(points) <= MOST_DOTS]
    return Line(
        name, look, "".join("M" + "L".join(run) for run in stretches), "".join(f"M{p}h0" for p in dotted)
    )


def _moment(moment: object) -> str:
    if isinstance(moment, datetime):
        moment = timezone.localtime(moment).date()
    return date_format(moment) if isinstance(moment, date) else str(moment)
