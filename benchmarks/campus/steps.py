"""The benchmark's steps. Each runs in a process of its own, since Django is set up for one home and database."""

import json
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path

import django
from django.utils.module_loading import import_string

CAMPUS, TENTH = "campus", "tenth"
# These would point at a real portal's data, or change the defaults.
SETTINGS = ("STUDYSHELF_", "DATABASE_URL", "REDIS_URL", "STORAGE_URL", "AWS_", "EMAIL_URL", "OIDC_")


@dataclass(frozen=True)
class Step:
    name: str
    function: str  # in this package
    sizes: tuple[str, ...]  # at which it runs unless told
    most_minutes: int
    builds: bool = False  # it changes the campus itself, for the steps after it; the others work on a copy
    needs_campus: bool = True
    servers: str = ""  # a context manager in this package, which starts them and gives the settings


STEPS = [
    Step("fill", "filling.fill", (TENTH, CAMPUS), 20, builds=True),
    Step("reindex", "commands.reindex", (TENTH, CAMPUS), 20, builds=True),
    Step("recompute", "commands.recompute", (TENTH, CAMPUS), 45, builds=True),
    Step("pages", "pages.time_pages", (TENTH, CAMPUS), 20),
    Step("load", "load.drive_load", (CAMPUS,), 10),
    Step("training", "training.time_pages_while_training", (CAMPUS,), 15),
    Step("load-postgresql", "load.drive_load", (CAMPUS,), 15, servers="servers.database_and_broker"),
    Step("commands", "commands.time_commands", (TENTH, CAMPUS), 30),
    Step("startup", "starting.time_startup", (CAMPUS,), 10, needs_campus=False),
    # These two train again, which at campus size would take longer than all the rest.
    Step("workers", "workers.time_workers", (TENTH,), 60, servers="servers.with_store"),
    Step("evaluate", "commands.evaluate", (), 60),
]


@dataclass(frozen=True)
class Work:
    """One step at one size."""

    step: Step
    folder: Path
    students: int
    requests: int
    seconds: int
    only: tuple[str, ...]

    @property
    def home(self) -> Path:
        return self.folder / "home"

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"

    @property
    def log(self) -> Path:
        return self.folder / f"{self.step.name}.log"

    @property
    def result(self) -> Path:
        return self.folder / f"{self.step.name}{'-part' if self.only and not self.step.builds else ''}.json"

    def wants(self, name: str) -> bool:
        return not self.only or any(words in name for words in self.only)


def perform(work: Work) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("The step was stopped."))
    start, step = time.perf_counter(), work.step
    is_copied = step.needs_campus and not step.builds
    for name in [name for name in os.environ if name.startswith(SETTINGS)]:
        del os.environ[name]
    home = work.home if step.builds else work.scratch / "home"
    os.environ.update(DJANGO_SETTINGS_MODULE="portal.settings", STUDYSHELF_HOME=str(home))
    shutil.rmtree(work.home if step is STEPS[0] else work.scratch, ignore_errors=True)
    with ExitStack() as stack:
        work.scratch.mkdir(parents=True, exist_ok=True)
        stack.callback(shutil.rmtree, work.scratch)
        if is_copied:
            copy_home(work.home, home)
        if step.servers:
            servers: Callable[[], AbstractContextManager[dict[str, str]]] = _own(step.servers)
            os.environ.update(stack.enter_context(servers()))
        django.setup()
        if is_copied:
            _own("morning.begin_the_day")()
        figures = _own(step.function)(work)
    work.result.write_text(json.dumps(figures | {"step_seconds": time.perf_counter() - start}, indent=1))


def copy_home(home: Path, copy: Path) -> None:
    """Stored files and models never change in place, so links will do for them."""

    def link_or_copy(source: str, target: str) -> None:
        is_fixed = Path(source).relative_to(home).parts[0] in ("files", "cache")
        (os.link if is_fixed else shutil.copy2)(source, target)

    shutil.copytree(home, copy, copy_function=link_or_copy)
    os.sync()  # or the disk would be busy with it while pages are timed


def _own(name: str) -> Callable:
    return import_string(f"{__package__}.{name}")
