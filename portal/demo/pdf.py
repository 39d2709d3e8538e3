"""A small PDF of handout pages. It uses the standard Helvetica, so it takes Western text only."""

import textwrap
from collections.abc import Sequence

WIDTH, HEIGHT, MARGIN = 595, 420, 44

Colour = tuple[int, int, int]


def handout_pdf(title: str, parts: Sequence[tuple[str, str]], footer: str, colour: Colour) -> bytes:
    """One page for each heading and its text."""
    first_page = 5
    kids = " ".join(f"{first_page + 2 * place} 0 R" for place in range(len(parts)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(parts)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold /Encoding /WinAnsiEncoding >>",
    ]
    for number, (heading, text) in enumerate(parts, 1):
        drawing = _page(title, heading, text, f"{footer}  |  {number}/{len(parts)}", colour)
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {WIDTH} {HEIGHT}] /Contents {len(objects) + 2} 0 R "
            "/Resources << /Font << /Plain 3 0 R /Bold 4 0 R >> >> >>"
        )
        objects.append(f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream")
    # Each character becomes one byte, so lengths are offsets.
    document, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(document):010} 00000 n \n"
        document += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(document)}\n%%EOF\n"
    return (document + index + trailer).encode("cp1252")


def _page(title: str, heading: str, text: str, footer: str, colour: Colour) -> str:
    ink = " ".join(f"{channel / 255:.2f}" for channel in colour)
    paragraphs = "\n\n".join(
        textwrap.fill(paragraph, 64, break_on_hyphens=False) for paragraph in text.split("\n\n")
    )
    return "\n".join(
        [
            f"{ink} rg 0 {HEIGHT - 96} {WIDTH} 96 re f",
            _text(textwrap.fill(title, 46), "Bold", 20, HEIGHT - 42, "1 1 1"),
            _text(heading, "Bold", 17, HEIGHT - 134, ink),
            _text(paragraphs, "Plain", 16, HEIGHT - 164, "0.12 0.12 0.14"),
            _text(footer, "Plain", 9, 24, "0.4 0.4 0.4"),
        ]
    )


def _text(text: str, font: str, size: int, top: int, ink: str) -> str:
    escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    lines = " T* ".join(f"({line}) Tj" for line in escaped.split("\n"))
    return f"BT {ink} rg /{font} {size} Tf {size * 1.4:.1f} TL {MARGIN} {top} Td {lines} ET"
