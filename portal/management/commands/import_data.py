import math
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand
from tqdm import tqdm

from accounts.actors import SYSTEM
from portal.core.errors import DomainError
from portal.folder.importing import CutShort, Summary, import_folder


def scale(text: str) -> tuple[float, float]:
    low, _, high = text.partition(":")
    try:
        if -math.inf < float(low) < float(high) < math.inf:
            return float(low), float(high)
    except ValueError:
        pass
    raise ArgumentTypeError(f"“{text}” is no scale. Give the lowest and the highest rating, as in 0.5:4.")


class Command(BaseCommand):
    help = "Import resources, users and their activity from a folder of CSV files. A repeat changes nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="holds resources.csv, users.csv, events.csv and so on")
        parser.add_argument(
            "--rating-scale", type=scale, metavar="LOW:HIGH", help="the ratings' scale, if it is not 1:5"
        )

    def handle(
        self, *args: Any, folder: Path, rating_scale: tuple[float, float] | None, **options: Any
    ) -> None:
        layout = "{desc:<17}{percentage:3.0f}% |{bar}| {elapsed}"
        with tqdm(
            total=1, bar_format=layout, leave=False, disable=None if options["verbosity"] else True
        ) as bar:

            def show(step: str, share: float) -> None:
                bar.n = share
                bar.set_description_str(step)

            try:
                summary = import_folder(actor=SYSTEM, path=folder, rating_scale=rating_scale, progress=show)
            except CutShort:
                raise
            except DomainError as refusal:
                raise type(refusal)(f"Nothing was imported.\n{refusal.message}") from None
        self.report(summary)

    def report(self, summary: Summary) -> None:
        self.stdout.write(f"{'':<16}{'In folder':>11}{'Added':>11}{'Changed':>11}")
        for kind, count in summary.read.items():
            if count:
                tally = summary.tallies[kind]
                self.stdout.write(
                    f"{kind.capitalize():<16}{count:>11,}{tally.added:>11,}{tally.changed:>11,}"
                )
        for kind, count in summary.placeholders.items():
            if count:
                self.stdout.write(f"Placeholder {kind}, named only outside {kind}.csv: {count:,}.")
        for notice in summary.notices:
            self.stdout.write(f"Notice: {notice}")
        if any(tally.added or tally.changed for tally in summary.tallies.values()):
            self.stdout.write("Imported. Search and recommendations catch up while `studyshelf serve` runs.")
        else:
            self.stdout.write("Nothing changed: there is nothing new in this folder.")
