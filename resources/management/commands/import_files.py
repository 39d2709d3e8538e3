from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from accounts.actors import SYSTEM, Actor
from accounts.selectors.audiences import courses_run_by
from accounts.selectors.people import accounts
from portal.core.errors import Invalid
from resources.models import Visibility
from resources.models.details import ResourceType
from resources.selectors.audience import Audience
from resources.services.uploading import Batch, add_files


class Command(BaseCommand):
    help = "Make a resource of each file in a folder or a ZIP. A repeat adds nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument(
            "--owner", metavar="USERNAME", help="without one, only admins can edit the resources"
        )
        parser.add_argument("--course", metavar="CODE", help="its newest term; folders become its sections")
        parser.add_argument(
            "--visibility", choices=Visibility.values, help="default: the course alone, or else the campus"
        )
        parser.add_argument("--type", choices=ResourceType.values, default=ResourceType.MATERIAL.value)
        parser.add_argument("--tag", action="append", default=[], help="may be repeated")
        parser.add_argument("--add-duplicates", action="store_true")

    def handle(self, *args: Any, folder: Path, owner: str | None, course: str | None, **options: Any) -> None:
        actor: Actor | None = accounts(SYSTEM).filter(username=owner).first() if owner else SYSTEM
        if actor is None:
            raise CommandError(f"There is no account called {owner!r}.")
        chosen = courses_run_by(actor).filter(code__iexact=course).first() if course else None
        if course and not chosen:
            raise CommandError(f"There is no course {course!r}, or the owner does not teach it.")
        batch = Batch(
            Audience(
                visibility=options["visibility"] or (Visibility.PRIVATE if chosen else Visibility.CAMPUS),
                courses=frozenset([chosen.pk] if chosen else []),
            ),
            details={"type": options["type"], "tags": options["tag"]},
            course=chosen.pk if chosen else None,
            add_duplicates=options["add_duplicates"],
        )
        files = {name: partial(_opened, path) for name, path in _files_in(folder)}
        counts: Counter[str] = Counter()
        for outcome in tqdm(add_files(actor=actor, batch=batch, files=files), unit="file", disable=None):
            counts[outcome.status] += 1
            if outcome.message:
                self.stdout.write(f"{outcome.path}: {outcome.message}")
        self.stdout.write(f"Added {counts['added']}; {counts['duplicate']} were there already.")
        if counts["added"]:
            self.stdout.write("Their text is read and indexed while `studyshelf serve` runs.")
        if counts["failed"]:
            raise CommandError(f"{counts['failed']} could not be added; they are named above.")


def _files_in(folder: Path) -> list[tuple[str, Path]]:
    """Links are left out: they may lead to what was never meant to be published."""
    if folder.is_file():
        return [(folder.name, folder)]
    if not folder.is_dir():
        raise CommandError(f"There is no folder {folder}.")
    top = folder.resolve().name.lstrip(".") or "Files"
    paths = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return [(f"{top}/{path.relative_to(folder)}".encode(errors="replace").decode(), path) for path in paths]


@contextmanager
def _opened(path: Path) -> Iterator[File]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise Invalid(f"It cannot be opened: {error.strerror}.") from None
    with stream:
        yield File(stream, str(path))
