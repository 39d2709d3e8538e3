from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from portal.offline import KINDS, answer
from recommender.engine.model import EngineError
from recommender.engine.registry import MODELS


class Command(BaseCommand):
    help = "Train on a data folder and answer the questions in a CSV file. Needs no portal."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        columns = "; ".join(f"{name}: {', '.join(kind.asks)}" for name, kind in KINDS.items())
        parser.add_argument("kind", choices=KINDS)
        parser.add_argument("folder", type=Path)
        parser.add_argument(
            "--ask", type=Path, required=True, metavar="FILE", help=f"with columns for {columns}"
        )
        parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the CSV file to write")
        parser.add_argument("--model", help=f"{', '.join(MODELS)} (default: what the portal serves)")

    def handle(
        self, *args: Any, kind: str, folder: Path, ask: Path, out: Path, model: str | None, **options: Any
    ) -> None:
        try:
            notices = answer(kind, folder, ask=ask, out=out, model=model)
        except (EngineError, OSError) as error:
            raise CommandError(error) from error
        for notice in notices:
            self.stderr.write(notice, self.style.WARNING)
