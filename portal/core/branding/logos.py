"""An uploaded logo is drawn afresh as PNG, so that nothing but its pixels is kept or served."""

import io
from typing import TYPE_CHECKING

from django.core.files import File
from django.utils.translation import gettext as _

from portal.core.errors import Invalid

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
MOST_MEGABYTES = 5
MOST_MEGAPIXELS = 16
# Three times what the sign-in page shows, for sharp screens.
LOGO_SIZE, ICON_SIZE = (768, 216), (64, 64)


def redrawn(upload: File) -> tuple[bytes, bytes]:
    """The logo for pages, and a square of it for the browser's tab."""
    from PIL import Image, ImageOps

    limits = {"megabytes": MOST_MEGABYTES, "megapixels": MOST_MEGAPIXELS}
    too_large = _(
        "A logo may be at most %(megabytes)d MB and %(megapixels)d million pixels. Make it smaller."
    )
    if upload.size > MOST_MEGABYTES * 2**20:
        raise Invalid(too_large % limits, field="logo")
    try:
        opened = Image.open(upload, formats=FORMATS)
        if opened.width * opened.height > MOST_MEGAPIXELS * 10**6:
            raise Image.DecompressionBombError
        logo = ImageOps.exif_transpose(opened).convert("RGBA")
    except Image.DecompressionBombError:
        raise Invalid(too_large % limits, field="logo") from None
    except OSError, SyntaxError, ValueError:  # Pillow raises each of these for a damaged picture.
        message = _("This is not a PNG, JPEG, WebP or GIF picture. Export an SVG or a PDF as PNG first.")
        raise Invalid(message, field="logo") from None
    logo = logo.crop(logo.getbbox())
    logo.thumbnail(LOGO_SIZE)
    logo.info.clear()
    icon, small = Image.new("RGBA", ICON_SIZE, "white"), logo.copy()
    small.thumbnail(ICON_SIZE)
    icon.alpha_composite(small, ((icon.width - small.width) // 2, (icon.height - small.height) // 2))
    return _png(logo), _png(icon)


def _png(image: Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
