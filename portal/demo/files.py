"""Makes each handout's file, so that the project ships text rather than binaries."""

import io
import re
import wave
from collections.abc import Callable

import docx
import numpy as np
import openpyxl
import pptx
from django.core.files.base import ContentFile
from openpyxl.styles import Font
from pptx.dml.color import RGBColor
from pptx.util import Pt

from portal.demo.chart import line_chart
from portal.demo.pdf import Colour, handout_pdf
from portal.demo.syllabus import Handout

LABELS = {
    "en": "Sample material of Studyshelf's made-up demo campus",
    "zh": "Studyshelf 虚构演示校园的示例资料",
}
FIELD_COLOURS = {
    "Finance": (31, 78, 121),
    "Entrepreneurship": (166, 72, 28),
    "Sustainability": (38, 110, 76),
    "Computing": (78, 62, 140),
    "Mathematics": (140, 44, 74),
}
SAMPLES_A_SECOND = 16_000


def make_file(handout: Handout, version: int) -> ContentFile | None:
    """None for a page or a link."""
    if handout.form in ("page", "link"):
        return None
    makers = {"pdf": _pdf, "docx": _docx, "pptx": _pptx, "xlsx": _xlsx, "chart": _chart, "wav": _wav}
    content = makers.get(handout.form, _text)(handout, version)
    name = " ".join(re.sub(r"[\\/:?：，]", " ", handout.title).split())
    return ContentFile(content, f"{name}.{'png' if handout.form == 'chart' else handout.form}")


def page_text(handout: Handout, version: int) -> str:
    parts = handout.parts(version) if handout.form == "page" else []
    return "\n\n".join(f"## {heading}\n\n{text}" for heading, text in parts)


def _footer(handout: Handout) -> str:
    return f"{handout.course}  |  {LABELS[handout.language]}"


def _colour(handout: Handout) -> Colour:
    return FIELD_COLOURS[handout.subject[0].partition(" | ")[0]]


def _saved(save: Callable[[io.BytesIO], object]) -> bytes:
    content = io.BytesIO()
    save(content)
    return content.getvalue()


def _text(handout: Handout, version: int) -> bytes:
    return handout.body.encode()


def _pdf(handout: Handout, version: int) -> bytes:
    return handout_pdf(handout.title, handout.parts(version), _footer(handout), _colour(handout))


def _chart(handout: Handout, version: int) -> bytes:
    return line_chart(handout.caption, handout.table, f"{handout.course}  |  {LABELS['en']}")


def _docx(handout: Handout, version: int) -> bytes:
    document = docx.Document()
    document.core_properties.title, document.core_properties.author = handout.title, "Studyshelf demo"
    document.add_heading(handout.title, 0)
    for heading, text in handout.parts(version):
        document.add_heading(heading, 1)
        for paragraph in text.split("\n\n"):
            document.add_paragraph(paragraph)
    document.sections[0].footer.paragraphs[0].text = _footer(handout)
    return _saved(document.save)


def _pptx(handout: Handout, version: int) -> bytes:
    deck = pptx.Presentation()
    deck.core_properties.title, deck.core_properties.author = handout.title, "Studyshelf demo"
    for place, (heading, text) in enumerate([(handout.title, _footer(handout)), *handout.parts(version)]):
        title, body = deck.slides.add_slide(deck.slide_layouts[min(place, 1)]).placeholders
        title.text, body.text = heading, re.sub(r"(?m)^- ", "", text)
        font = title.text_frame.paragraphs[0].font
        font.size, font.bold, font.color.rgb = Pt(34), True, RGBColor(*_colour(handout))
        for paragraph in body.text_frame.paragraphs:
            paragraph.font.size = Pt(26 if place else 16)
    return _saved(deck.save)


def _xlsx(handout: Handout, version: int) -> bytes:
    workbook = openpyxl.Workbook()
    sheet = workbook.worksheets[0]
    sheet.title = handout.course
    for row in (*handout.table, [], [handout.body], [_footer(handout)]):
        sheet.append(row)
    for cell in sheet[1]:
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = 26
    return _saved(workbook.save)


def _wav(handout: Handout, version: int) -> bytes:
    """Each row of the table is the frequencies that sound together for a second and a half."""
    time = np.arange(SAMPLES_A_SECOND * 3 // 2) / SAMPLES_A_SECOND
    fade = np.minimum(1, 20 * np.minimum(time, time[::-1]))
    chords = [np.sin(2 * np.pi * np.outer(chord, time)).sum(axis=0) * fade for chord in handout.table]
    content = io.BytesIO()
    with wave.open(content, "wb") as sound:
        sound.setparams((1, 2, SAMPLES_A_SECOND, 0, "NONE", ""))
        sound.writeframes((np.concatenate(chords) * 6000).astype("<i2").tobytes())
    return content.getvalue()
