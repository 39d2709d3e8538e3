"""What a file's suffix says about how to read, show and serve it."""

from enum import StrEnum


class Kind(StrEnum):
    PDF = "pdf"
    SLIDES = "slides"
    DOCUMENT = "document"
    WORKBOOK = "workbook"
    BOOK = "book"
    HTML = "html"
    MARKDOWN = "markdown"
    NOTEBOOK = "notebook"
    SUBTITLES = "subtitles"
    TEXT = "text"  # also code, and whatever has an unknown suffix but turns out to be text
    IMAGE = "image"
    DRAWING = "drawing"
    VIDEO = "video"
    AUDIO = "audio"
    OLD_OFFICE = "old_office"
    OTHER = "other"


_OFFICE = "application/vnd.openxmlformats-officedocument"
_BYTES = "application/octet-stream"

# No type here is one that a browser runs as a script or applies as a stylesheet.
_FORMATS: dict[Kind, dict[str, str]] = {
    Kind.PDF: {"pdf": "application/pdf"},
    Kind.SLIDES: {"pptx": f"{_OFFICE}.presentationml.presentation"},
    Kind.DOCUMENT: {"docx": f"{_OFFICE}.wordprocessingml.document"},
    Kind.WORKBOOK: {"xlsx": f"{_OFFICE}.spreadsheetml.sheet", "xlsm": _BYTES},
    Kind.BOOK: {"epub": "application/epub+zip"},
    Kind.HTML: {"html htm xhtml": _BYTES},
    Kind.MARKDOWN: {"md markdown": "text/markdown"},
    Kind.NOTEBOOK: {"ipynb": _BYTES},
    Kind.SUBTITLES: {"srt vtt": _BYTES},
    Kind.TEXT: {"txt": "text/plain", "csv": "text/csv"},
    Kind.IMAGE: {"jpg jpeg": "image/jpeg", "tif tiff": "image/tiff"}
    | {suffix: f"image/{suffix}" for suffix in ("png", "gif", "webp", "avif", "bmp")},
    Kind.DRAWING: {"svg": "image/svg+xml"},
    Kind.VIDEO: {"mp4 m4v": "video/mp4", "mov": "video/quicktime", "webm": "video/webm"}
    | {"mkv": "video/x-matroska", "ogv": "video/ogg"},
    Kind.AUDIO: {"mp3": "audio/mpeg", "m4a": "audio/mp4", "ogg oga opus": "audio/ogg"}
    | {suffix: f"audio/{suffix}" for suffix in ("wav", "flac", "aac")},
    Kind.OLD_OFFICE: {"doc ppt xls rtf odt odp ods wps dps et": _BYTES},
    Kind.OTHER: {"zip": "application/zip", "7z rar gz tar iso exe bin avi wmv flv": _BYTES},
}
_BY_SUFFIX = {
    suffix: (kind, content_type)
    for kind, formats in _FORMATS.items()
    for suffixes, content_type in formats.items()
    for suffix in suffixes.split()
}


def kind_of(suffix: str) -> Kind:
    return _BY_SUFFIX.get(suffix, (Kind.TEXT, _BYTES))[0]


def content_type_of(suffix: str) -> str:
    return _BY_SUFFIX.get(suffix, (Kind.TEXT, _BYTES))[1]
