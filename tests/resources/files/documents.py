"""Small made-up files of each format."""

import io
import wave
import zipfile

import docx
import openpyxl
import pptx
from PIL import Image


def _saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def pdf(*pages, locked=False):
    """Each page is a text of one or more lines."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for text in pages:
        stream = (
            "BT /F1 11 Tf 15 TL 60 790 Td " + " ".join(f"({line})'" for line in text.splitlines()) + " ET"
        )
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F1 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]" * locked
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R{lock}>>\nstartxref\n{len(body)}\n%%EOF"
    return (body + table + trailer).encode("latin-1")


def image(format="PNG", size=(64, 48), mode="RGB"):
    return _saved(lambda buffer: Image.new(mode, size).save(buffer, format))


def word(heading, *paragraphs, cells=()):
    document = docx.Document()
    document.add_heading(heading)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    if cells:
        for cell, text in zip(document.add_table(1, len(cells)).rows[0].cells, cells, strict=True):
            cell.text = text
    return _saved(document.save)


def slides(*titles, body="", notes=""):
    deck = pptx.Presentation()
    for title in titles:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
        if notes:
            slide.notes_slide.notes_text_frame.text = notes
    return _saved(deck.save)


def workbook(*rows, hidden=""):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if hidden:
        sheet = book.create_sheet()
        sheet["A1"], sheet.sheet_state = hidden, "hidden"
    return _saved(book.save)


def epub(*chapters):
    names = [f"chapter {number}.xhtml" for number in range(len(chapters))]
    items = "".join(f'<item id="{name}" href="{name.replace(" ", "%20")}"/>' for name in reversed(names))
    spine = "".join(f'<itemref idref="{name}"/>' for name in names)
    return archive(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/package.opf"/></container>',
            "book/package.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        }
        | {
            f"book/{name}": f"<html><head><title/></head><body><p>{text}</p></body></html>"
            for name, text in zip(names, chapters, strict=True)
        }
    )


def archive(entries, compression=zipfile.ZIP_DEFLATED):
    def save(buffer):
        with zipfile.ZipFile(buffer, "w", compression) as package:
            for name, content in entries.items():
                package.writestr(name, content)

    return _saved(save)


def silence(seconds):
    def save(buffer):
        with wave.open(buffer, "wb") as sound:
            sound.setparams((1, 1, 8000, 0, "NONE", ""))
            sound.writeframes(b"\x80" * 8000 * seconds)

    return _saved(save)
