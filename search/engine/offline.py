"""`studyshelf offline search`: the portal's index, synonyms and ranking, without a portal."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from search.engine.documents import Document
from search.engine.matching import match
from search.engine.query import parse
from search.engine.ranking import rank
from search.engine.snapshot import Snapshot
from search.engine.synonyms import Synonyms, sides, starter_rules
from search.engine.writer import Writer


def answer(documents: Iterable[Document], queries: Iterable[str], count: int = 10) -> list[list[int]]:
    """For each query, the ids of the best documents."""
    synonyms = Synonyms(map(sides, starter_rules()))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        Writer.create(folder).write_all(documents)
        snapshot = Snapshot(folder)
        matches = (match(snapshot, parse(text, synonyms), snapshot.live) for text in queries)
        return [
            snapshot.ids[rank(snapshot, found, count)].tolist() if found.query.words else []
            for found in matches
        ]
