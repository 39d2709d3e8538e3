"""The backup file: a ZIP of manifest.json, tables/<app.Model>.jsonl and files/<name in storage>.

A table's first line names its columns; each later line is a list of up to 1,000 rows. It names no database's
types, so a backup of one kind of database restores into the other.
"""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from portal.core.errors import Invalid
from portal.core.storage import CHUNK

FORMAT = 1
MANIFEST, TABLES, FILES = "manifest.json", "tables/", "files/"
ROWS_A_LINE = 1000


@dataclass
class Manifest:
    made_at: str
    migrations: list[list[str]]
    checksums: dict[str, str] = field(default_factory=dict)  # SHA-256 of every other member
    format: int = FORMAT


def chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, CHUNK), b"")


def add_member(archive: ZipFile, manifest: Manifest, name: str, content: Iterable[bytes]) -> str:
    """Returns its checksum. Uploads are mostly compressed already, so only tables are."""
    member, digest = ZipInfo(name), hashlib.sha256()
    member.compress_type = ZIP_DEFLATED if name.startswith(TABLES) else ZIP_STORED
    with archive.open(member, "w", force_zip64=True) as stream:
        for chunk in content:
            digest.update(chunk)
            stream.write(chunk)
    manifest.checksums[name] = digest.hexdigest()
    return manifest.checksums[name]


def add_manifest(archive: ZipFile, manifest: Manifest) -> None:
    archive.writestr(MANIFEST, json.dumps(asdict(manifest), indent=1))


def is_backup(path: Path) -> bool:
    """By its list of members. An office document is a ZIP too."""
    with suppress(BadZipFile, OSError), ZipFile(path) as archive:
        return {MANIFEST, f"{TABLES}accounts.User.jsonl"} <= set(archive.namelist())
    return False


@contextmanager
def verified(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Opens a backup, after reading all of it against its checksums."""
    try:
        archive = ZipFile(path)
        written = json.loads(archive.read(MANIFEST))
        if written["format"] != FORMAT:
            raise Invalid(f"{path} was written by a later version of Studyshelf. Upgrade, then restore it.")
        manifest = Manifest(**written)
        for name, checksum in manifest.checksums.items():
            with archive.open(name) as stream:
                if hashlib.file_digest(stream, "sha256").hexdigest() != checksum:  # type: ignore[call-overload]
                    raise BadZipFile(f"{name} does not match its checksum")
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}. Nothing was changed.") from None
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError, NotImplementedError, zlib.error) as error:
        raise Invalid(
            f"{path} is damaged or is not a Studyshelf backup ({error}). Nothing was changed."
        ) from None
    with archive:
        yield archive, manifest
