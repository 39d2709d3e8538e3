"""Formats that are ZIPs inside."""

from pathlib import Path
from zipfile import ZipFile

from portal.core.zips import expands_hugely
from resources.formats.contents import Problem, Unreadable


def package_at(path: str) -> ZipFile:
    """One that would expand hugely is given up at once, rather than when it has used up its time or memory."""
    package = ZipFile(path)
    if expands_hugely(package, Path(path).stat().st_size):
        raise Unreadable(Problem.TOO_BIG)
    return package
