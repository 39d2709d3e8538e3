from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from accounts.actors import SYSTEM
from portal.folder.exporting import export_folder


class Command(BaseCommand):
    help = "Write resources, users and their activity to a folder of CSV files that `import_data` reads."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="a new or empty folder")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        export_folder(
            actor=SYSTEM,
            path=folder,
            written=lambda name, rows: self.stdout.write(f"{name:<16}{rows:>11,} rows"),
        )
        self.stdout.write(
            f"Exported to {folder}. It holds personal data and private resources: keep it safe."
        )
