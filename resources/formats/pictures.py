"""Images, and the pictures that the portal makes of files."""

import io
from typing import IO

from PIL import Image, ImageOps, ImageStat

from resources.formats.contents import Contents, Problem, Unreadable

THUMBNAIL_WIDTH = 480
PAGE_WIDTH = 1600
BLANK = 3  # the spread of greys, out of 255, in a picture of nothing
MOST_PIXELS = 80_000_000
# Pillow would otherwise try every format it knows, among them one that runs Ghostscript.
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")


def read_image(path: str, suffix: str) -> Contents:
    return Contents(page_count=1, thumbnail=shrunk(path, THUMBNAIL_WIDTH))


def draw_image(path: str, number: int) -> bytes:
    return shrunk(path, PAGE_WIDTH)


def cover(picture: bytes) -> bytes | None:
    """A thumbnail from a picture inside a document. A bad one is no reason to give up the text."""
    try:
        small = shrunk(io.BytesIO(picture), THUMBNAIL_WIDTH)
    except OSError, Unreadable:
        return None
    # A deck that a program made carries its empty template's picture.
    return small if ImageStat.Stat(Image.open(io.BytesIO(small)).convert("L")).stddev[0] > BLANK else None


def shrunk(source: str | IO[bytes], width: int) -> bytes:
    try:
        image = Image.open(source, formats=FORMATS)
    except Image.DecompressionBombError:
        raise Unreadable(Problem.TOO_BIG) from None
    if image.width * image.height > MOST_PIXELS:
        raise Unreadable(Problem.TOO_BIG)
    image.draft("RGB", (width, width))
    small = image if image.mode in ("RGB", "L") else image.convert("RGBA")
    small.thumbnail((width, 4 * width))
    return encoded(ImageOps.exif_transpose(small))


def encoded(image: Image.Image) -> bytes:
    picture = io.BytesIO()
    image.save(picture, "WEBP", quality=80, method=1)
    return picture.getvalue()
