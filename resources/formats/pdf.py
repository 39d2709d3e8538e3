from collections.abc import Iterator
from contextlib import closing, suppress

import pypdfium2 as pdfium
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from resources.formats.contents import Contents, Page, Problem, Unreadable
from resources.formats.pictures import PAGE_WIDTH, THUMBNAIL_WIDTH, encoded


def read_pdf(path: str, suffix: str) -> Contents:
    document = _opened(path)
    contents = Contents.of(_pages(document), without_text=Problem.SCANNED)
    contents.page_count = len(document)
    with suppress(pdfium.PdfiumError):
        contents.thumbnail = _drawn(document[0], THUMBNAIL_WIDTH)
    return contents


def draw_page(path: str, number: int) -> bytes:
    return _drawn(_opened(path)[number - 1], PAGE_WIDTH)


def _opened(path: str) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY)
        raise Unreadable(Problem.ENCRYPTED if is_locked else Problem.DAMAGED) from None


def _pages(document: pdfium.PdfDocument) -> Iterator[Page]:
    for index in range(len(document)):
        try:
            with closing(document[index]) as page:
                text = page.get_textpage().get_text_range()
        except pdfium.PdfiumError:  # One bad page must not cost the others their text.
            text = ""
        # PDFium puts U+FFFE where a word was hyphenated at the end of a line.
        yield Page(text.replace("\r\n", "\n").replace("\ufffe", "").strip())


def _drawn(page: pdfium.PdfPage, width: int) -> bytes:
    across, down = page.get_size()
    return encoded(page.render(scale=min(width / across, 4 * width / down)).to_pil())
