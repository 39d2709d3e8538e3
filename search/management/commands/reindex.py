from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from accounts.actors import SYSTEM
from search.engine.documents import Document
from search.services.indexing import rebuild_index


class Command(BaseCommand):
    help = "Build this home's search index anew. A running portal searches the old one meanwhile."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--reuse", action="store_true", help="keep large parts that are sound and current"
        )

    def handle(self, *args: Any, reuse: bool, verbosity: int, **options: Any) -> None:
        def progress(documents: Iterator[Document], total: int) -> Iterable[Document]:
            return tqdm(
                documents, total=total, unit=" resources", leave=False, disable=None if verbosity else True
            )

        try:
            size = rebuild_index(actor=SYSTEM, reuse=reuse, progress=progress)
        except OSError as error:
            raise CommandError(f"The index cannot be written: {error}. The old one is kept.") from None
        if verbosity:
            self.stdout.write(f"Resources in the index: {size:,}.")
