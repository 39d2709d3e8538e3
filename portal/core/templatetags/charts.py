"""Charts as SVG. A page that shows one links static/css/charts.css."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import template

from portal.core.web import charts

register = template.Library()


@register.inclusion_tag("charts/lines.html")
def line_chart(
    title: str,
    moments: Sequence[object],
    series: Mapping[Any, Sequence[charts.Value]],
    unit: str = "",
    top: charts.Value = None,
) -> dict[str, Any]:
    """Numbers over time: `moments` are dates or labels, and `series` maps each name to a value for each."""
    return {"title": title, "chart": charts.line_chart(moments, series, unit, top)}


@register.inclusion_tag("charts/bars.html")
def bar_chart(
    title: str, rows: Iterable[Sequence[Any]], unit: str = "", top: charts.Value = None
) -> dict[str, Any]:
    """Horizontal bars, from rows of (label, value) or (label, value, link)."""
    return {"title": title, "bars": charts.bar_chart(rows, unit, top)}
