"""From any colour, shades in which text keeps WCAG AA's contrast of 4.5 on the surfaces of static/css/base.css."""

from collections.abc import Callable

Colour = tuple[int, ...]

BLACK, WHITE, DARK_SURFACE = (0, 0, 0), (255, 255, 255), (0x1D, 0x24, 0x25)
# Light surfaces have a luminance of at least the first, and dark ones of at most the second.
LIGHT, DARK = 0.82, 0.036
CONTRAST = 4.6


def stylesheet(chosen: str) -> str:
    """Overrides the variables that base.css keeps for the portal's own colour."""
    colour = _parsed(chosen)
    bright = _moved(colour, WHITE, 0, lambda shade: shade + 0.05 >= CONTRAST * (DARK + 0.05))
    light_soft = _moved(colour, WHITE, 87, lambda shade: shade >= LIGHT)
    dark_soft = _moved(_parsed(bright), DARK_SURFACE, 85, lambda shade: shade <= DARK)
    return (
        f":root {{ --brand: {deep_shade(chosen)}; --on-brand: #ffffff; --brand-soft: {light_soft}; }}\n"
        "@media (prefers-color-scheme: dark) {\n"
        f"  :root {{ --brand: {bright}; --on-brand: #14191a; --brand-soft: {dark_soft}; }}\n"
        "}\n"
    )


def deep_shade(chosen: str) -> str:
    """The colour itself if it can be read on light surfaces, or else darkened until it can."""
    return _moved(_parsed(chosen), BLACK, 0, lambda shade: CONTRAST * (shade + 0.05) <= LIGHT + 0.05)


def _moved(colour: Colour, towards: Colour, least: int, will_do: Callable[[float], bool]) -> str:
    """The first mixture, from `least` percent of the way, whose luminance will do."""
    mixtures = (
        tuple(round(start + (end - start) * share / 100) for start, end in zip(colour, towards, strict=True))
        for share in range(least, 101)
    )
    return "#" + bytes(next(mixed for mixed in mixtures if will_do(_luminance(mixed)))).hex()


def _luminance(colour: Colour) -> float:
    red, green, blue = (
        part / 255 / 12.92 if part / 255 <= 0.04045 else ((part / 255 + 0.055) / 1.055) ** 2.4
        for part in colour
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _parsed(text: str) -> Colour:
    return tuple(bytes.fromhex(text.removeprefix("#")))
