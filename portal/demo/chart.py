"""A line chart as a PNG. Its labels are English, since Pillow's own font has no Chinese."""

import io
import math
from typing import Any

from PIL import Image, ImageDraw, ImageFont

SIZE = (1600, 1000)
LEFT, TOP, RIGHT, BOTTOM = 150, 200, 1520, 820
INK, GRID = "#23262d", "#dfe2e7"
LINE_COLOURS = ("#1f5fa8", "#c8551b", "#2c7a55")


def line_chart(caption: str, table: list[list[Any]], footer: str) -> bytes:
    """The table's first row names the x axis and each line; the others are points."""
    (x_name, *names), *points = table
    x_ticks = _ticks([point[0] for point in points])
    y_ticks = _ticks([value for point in points for value in point[1:]])

    def at(x: float, y: float) -> tuple[float, float]:
        across = (x - x_ticks[0]) / (x_ticks[-1] - x_ticks[0])
        up = (y - y_ticks[0]) / (y_ticks[-1] - y_ticks[0])
        return LEFT + across * (RIGHT - LEFT), BOTTOM - up * (BOTTOM - TOP)

    image = Image.new("RGB", SIZE, "white")
    draw = ImageDraw.Draw(image)
    large, plain, small = (ImageFont.load_default(size) for size in (52, 32, 24))
    draw.text((LEFT, 50), caption, INK, large)
    for tick in y_ticks:
        height = at(x_ticks[0], tick)[1]
        draw.line([(LEFT, height), (RIGHT, height)], GRID, 2)
        draw.text((LEFT - 20, height), f"{tick:g}", INK, plain, anchor="rm")
    for tick in x_ticks:
        draw.text((at(tick, 0)[0], BOTTOM + 20), f"{tick:g}", INK, plain, anchor="mt")
    draw.text(((LEFT + RIGHT) / 2, BOTTOM + 72), x_name, INK, plain, anchor="mt")
    legend = float(LEFT)
    for column, (name, colour) in enumerate(zip(names, LINE_COLOURS, strict=False), 1):
        draw.line([at(point[0], point[column]) for point in points], colour, 8, joint="curve")
        draw.line([(legend, 150), (legend + 44, 150)], colour, 8)
        draw.text((legend + 56, 150), name, INK, plain, anchor="lm")
        legend += 110 + draw.textlength(name, plain)
    draw.text((LEFT, SIZE[1] - 50), footer, "#666a73", small)
    content = io.BytesIO()
    image.reduce(2).save(content, "PNG")
    return content.getvalue()


def _ticks(values: list[float]) -> list[float]:
    """Round numbers that span the values in about six steps."""
    rough = (max(values) - min(values)) / 6
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [
        step * count for count in range(math.floor(min(values) / step), math.ceil(max(values) / step) + 1)
    ]
