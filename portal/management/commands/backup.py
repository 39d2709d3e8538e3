from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.template.defaultfilters import filesizeformat

from accounts.actors import SYSTEM
from portal.upkeep.backing_up import back_up


class Command(BaseCommand):
    help = "Write the database and every stored file into one file. The portal can go on serving."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        backup = back_up(actor=SYSTEM, path=file)
        size = filesizeformat(file.stat().st_size)
        self.stdout.write(
            f"Wrote {file} ({size}, {backup.files:,} files). It holds personal data: keep it safe."
        )
        if backup.unsound:
            raise CommandError(
                f"{len(backup.unsound)} stored files are missing or damaged. Run `studyshelf doctor`."
            )
