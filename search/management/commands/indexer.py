import logging
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand
from django.db import close_old_connections

from accounts.actors import SYSTEM
from portal.core.home import home_lock
from search.engine.keeper import Keeper
from search.services.indexing import index_keeper

logger = logging.getLogger(__name__)

PAUSE = 0.2
AFTER_FAULT = 2.0
AFTER_REBUILD = 5.0
AFTER_FAILED_REBUILD = 60.0


class Command(BaseCommand):
    help = "Keep this home's search index level with the database. `serve` starts it."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        self.rebuilding: subprocess.Popen[bytes] | None = None
        self.next_rebuild = 0.0
        keeper: Keeper | None = None
        with home_lock("indexer"):
            while True:
                try:
                    keeper = keeper or index_keeper(actor=SYSTEM)
                    is_busy = keeper.step()
                    self.rebuild_if_wanted(keeper)
                    pause = 0.0 if is_busy else PAUSE
                except Exception as error:  # a full disk or an absent database may pass
                    logger.error("Indexing failed, and will be tried again: %r", error)
                    keeper, pause = None, AFTER_FAULT
                close_old_connections()
                time.sleep(pause)

    def rebuild_if_wanted(self, keeper: Keeper) -> None:
        """In a process of its own, which holds up no fresh change and gives its memory back."""
        if self.rebuilding is None:
            if keeper.wants_rebuild and time.monotonic() > self.next_rebuild:
                self.rebuilding = subprocess.Popen(
                    [sys.executable, "-P", "-m", "portal", "reindex", "--reuse", "--verbosity=0"],
                    stdin=subprocess.DEVNULL,
                    env=os.environ | {"PYTHONPATH": str(Path(__file__).resolve().parents[3])},
                )
                os.setpriority(os.PRIO_PROCESS, self.rebuilding.pid, min(os.nice(0) + 5, 19))
        elif (status := self.rebuilding.poll()) is not None:
            self.rebuilding = None
            self.next_rebuild = time.monotonic() + (AFTER_FAILED_REBUILD if status else AFTER_REBUILD)
