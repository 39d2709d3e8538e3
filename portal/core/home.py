"""The folder that holds a portal's state."""

import fcntl
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from platformdirs import user_data_path

from portal.core.errors import Conflict, Invalid

DEMO_MARK = "made-up-campus"
UNTOUCHED_FOR = 24 * 3600  # seconds; far longer than any upload takes


def home_folder(*inside: str) -> Path:
    """STUDYSHELF_HOME (or the user's data folder), or a folder in it. Made on first use, for its owner alone."""
    home = Path(os.environ.get("STUDYSHELF_HOME") or user_data_path("studyshelf")).expanduser().resolve()
    return private_folder(home, *inside, named_by="STUDYSHELF_HOME")


def private_folder(root: Path, *inside: str, named_by: str) -> Path:
    folder = root.joinpath(*inside)
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Invalid(f"Cannot use {folder}: {error.strerror}. Set {named_by} to another folder.") from None
    return folder


@contextmanager
def home_lock(name: str, *, wait: bool = False) -> Iterator[None]:
    """Held by one process at a time, and freed by the system if that process dies."""
    with (home_folder("locks") / name).open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(f"Another `{name}` is already running in {home_folder()}.") from None
        yield


def kept_secret(path: Path) -> str:
    """Random on first use, and the same ever after."""
    with open(path, "r+", opener=lambda name, flags: os.open(name, flags | os.O_CREAT, 0o600)) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not (secret := file.read()):
            file.write(secret := secrets.token_urlsafe(50))
        return secret


def tidy_home() -> None:
    """What dead uploads left, and this host's copies of files that nobody reads any more."""
    for folder in (Path(str(settings.FILE_UPLOAD_TEMP_DIR)), home_folder("cache", "files")):
        for path in folder.iterdir():
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - UNTOUCHED_FOR:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


def trim_folder(folder: Path, *, most_bytes: int) -> None:
    """Deletes the files that were touched longest ago."""
    files = []
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            files.append(((status := path.stat()).st_mtime, status.st_size, path))
    for _time, size, path in sorted(files, reverse=True):
        if (most_bytes := most_bytes - size) < 0:
            path.unlink(missing_ok=True)


def use_demo_home(*, afresh: bool) -> None:
    """Switch this process and its children to the demo's own home."""
    home = home_folder("demo")
    os.environ["STUDYSHELF_HOME"] = str(home)
    if afresh:
        with home_lock("serve"):
            shutil.rmtree(home)
    (home_folder() / DEMO_MARK).touch()
