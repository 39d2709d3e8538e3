"""Video and audio."""

from pathlib import Path

from tinytag import TinyTag, TinyTagException

from resources.formats.contents import Contents


def read_media(path: str, suffix: str) -> Contents:
    """Its length, where the format is one that TinyTag knows. Whether it plays is for the browser to say."""
    try:
        with Path(path).open("rb") as file:
            return Contents(seconds=TinyTag.get(f"file.{suffix}", file_obj=file, tags=False).duration or None)
    except TinyTagException:
        return Contents()
