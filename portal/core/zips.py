"""Telling a ZIP that would expand hugely by its list of entries. Office files and EPUBs are ZIPs too."""

from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

MOST_EXPANSION = 100
HARMLESS_SIZE = 50 * 2**20
# `zipfile` expands the other methods without a bound on memory.
USUAL_PACKING = (ZIP_STORED, ZIP_DEFLATED)


def unpacked_size(archive: ZipFile) -> int:
    """`zipfile` reads no more of an entry than the list declares."""
    return sum(entry.file_size for entry in archive.infolist())


def expands_hugely(archive: ZipFile, packed_size: int, *, harmless_size: int = HARMLESS_SIZE) -> bool:
    return unpacked_size(archive) > max(harmless_size, MOST_EXPANSION * packed_size)
