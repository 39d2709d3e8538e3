"""Opening an uploaded ZIP, within limits that are checked before anything is unpacked."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from django.conf import settings
from django.core.files import File
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from accounts.actors import Actor
from portal.core.errors import Invalid, TooLarge
from portal.core.tables import decode_text
from portal.core.zips import MOST_EXPANSION, USUAL_PACKING, expands_hugely, unpacked_size
from resources.selectors.allowance import check_disk, check_room
from resources.services.storing import full_disk_refused, spooled

MOST_ENTRIES = 1000
MOST_WITH_CLUTTER = 20_000  # such as a .git folder, which is left out
LARGEST_DIRECTORY = 4 * 2**20
ENCRYPTED, UTF8_NAME = 0x1, 0x800
FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError, OSError)


class _Guarded(File):
    """`zipfile` reads the whole list of entries in one call, however long it is."""

    def read(self, size: int = -1) -> bytes:
        if size > LARGEST_DIRECTORY:
            raise too_many()
        assert self.file
        return self.file.read(size)


def too_many() -> TooLarge:
    message = _("A ZIP may hold at most %(count)d files. Split it, or drop the folder itself.")
    return TooLarge(message % {"count": MOST_ENTRIES}, field="file")


def entries_of(actor: Actor, upload: File) -> tuple[dict[str, Callable], int]:
    """Each file's path, with a function that opens it as a context manager; and the size of them all."""
    try:
        archive = zipfile.ZipFile(_Guarded(upload))
    except FAULTS:
        raise Invalid(
            _("This ZIP is damaged. Make it again, or drop the folder itself."), field="file"
        ) from None
    entries = [entry for entry in archive.infolist() if entry.filename and not entry.is_dir()]
    if len(entries) > MOST_WITH_CLUTTER:
        raise too_many()
    size = unpacked_size(archive)
    if size > settings.LARGEST_FILE or expands_hugely(archive, upload.size):
        message = _(
            "A ZIP may unpack to at most %(limit)s, and to %(times)d times its own size. Drop the folder itself."
        )
        limits = {"limit": filesizeformat(settings.LARGEST_FILE), "times": MOST_EXPANSION}
        raise TooLarge(message % limits, field="file")
    check_room(actor, size)
    files: dict[str, Callable] = {
        path: partial(_unpacked, archive, entry, path)
        for entry, path in zip(entries, _paths(entries), strict=True)
        if not path.endswith("\\")
    }
    return files, size


def _paths(entries: list[zipfile.ZipInfo]) -> list[str]:
    """Windows writes names in its own code page, which is told more surely from all of them than from one."""
    unmarked = [entry for entry in entries if not entry.flag_bits & UTF8_NAME]
    text = decode_text(b"\n".join(entry.orig_filename.encode("cp437") for entry in unmarked)) or ""
    names = text.split("\n")
    decoded = dict(zip(unmarked, names, strict=True)) if text and len(names) == len(unmarked) else {}
    return [decoded.get(entry, entry.filename) for entry in entries]


@contextmanager
def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, path: str) -> Iterator[File]:
    if entry.flag_bits & ENCRYPTED:
        raise Invalid(_("This file is protected by a password in the ZIP."))
    if entry.compress_type not in USUAL_PACKING:
        raise Invalid(_("This file is packed in an unusual way. Make the ZIP again with the usual settings."))
    check_disk(entry.file_size)
    with ExitStack() as stack:
        try:
            with full_disk_refused(), archive.open(entry) as stream:
                whole = stack.enter_context(spooled(File(stream)))
        except FAULTS:
            raise Invalid(_("This file is damaged in the ZIP.")) from None
        whole.name = path.replace("\\", "/").rstrip("/. ")
        yield whole
