from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from accounts.actors import SYSTEM
from portal.upkeep.restoring import restore


class Command(BaseCommand):
    help = "Verify a backup and make this portal what it says. Stop the portal first."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--overwrite", action="store_true", help="replace a portal that has accounts or resources"
        )

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        if replaced := restore(actor=SYSTEM, path=file, overwrite=overwrite):
            self.stdout.write(f"The portal as it was is in {replaced}.")
        self.stdout.write("Restored. `studyshelf serve` rebuilds the search index and the recommendations.")
