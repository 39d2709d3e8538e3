"""A home's indexes. One is current; a rebuild fills another folder and then takes its place."""

import fcntl
import logging
import secrets
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from search import analyser
from search.engine import store
from search.engine.snapshot import Snapshot

logger = logging.getLogger(__name__)

# Raise it when what the files hold changes. An index of another layout cannot serve even during a rebuild.
LAYOUT = 1


class Indexes:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._opened: tuple[Path | None, int] | None = None
        self._snapshot = Snapshot(None)
        self._opening = threading.Lock()

    def current(self) -> Path | None:
        try:
            name = (self.root / "current").read_bytes().decode(errors="replace")
        except OSError:
            return None
        is_ours = name.startswith(f"{LAYOUT}-") and name.replace("-", "").isalnum()
        return self.root / name if is_ours else None

    def is_outdated(self, folder: Path) -> bool:
        return not folder.name.startswith(f"{LAYOUT}-{analyser.VERSION}-")

    def new_folder(self) -> Path:
        return self.root / f"{LAYOUT}-{analyser.VERSION}-{secrets.token_hex(4)}"

    def publish(self, folder: Path) -> None:
        pointer = self.root / f"current.{folder.name}"
        pointer.write_text(folder.name)
        pointer.replace(self.root / "current")

    def prune(self) -> None:
        """Call inside `rebuilding`. Readers keep what they have open."""
        current = self.current()
        for path in self.root.iterdir():
            if path.is_dir() and path != current:
                shutil.rmtree(path, ignore_errors=True)

    @contextmanager
    def rebuilding(self, *, wait: bool) -> Iterator[bool]:
        """Held until the block ends or the process dies. Yields whether it was free."""
        self.root.mkdir(parents=True, exist_ok=True)
        with (self.root / "rebuild.lock").open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                is_held = True
            except BlockingIOError:
                is_held = False
            yield is_held

    def snapshot(self) -> Snapshot:
        """The latest commit or, while that cannot be read, the last one that could."""
        with self._opening:
            # A commit deletes the files of the one before, perhaps just as they are being opened.
            for _ in range(3):
                try:
                    folder = self.current()
                    if folder is None or (latest := (folder, store.generation(folder))) == self._opened:
                        break
                    self._snapshot, self._opened = Snapshot(folder, self._snapshot), latest
                except store.DamagedIndex as damage:
                    logger.debug("The index cannot be opened: %s", damage)
            return self._snapshot
