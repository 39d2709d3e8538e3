"""Times our engine beside tantivy and Whoosh's own searcher, with visibility, three facets and the total.

pip install -r benchmarks/search/requirements.txt
python -m benchmarks.search.engines FOLDER

Indexes are kept in FOLDER, with the time that each took to build. All times are processor time.
"""

import argparse
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.search.corpus import CAMPUS, Corpus
from benchmarks.search.peers import FACETS, Answer, Tantivy, Whoosh, analysed
from search.engine.documents import Document
from search.engine.facets import narrow
from search.engine.matching import match
from search.engine.query import parse
from search.engine.ranking import rank
from search.engine.snapshot import Snapshot
from search.engine.synonyms import Synonyms
from search.engine.writer import Writer

AUDIENCES = [CAMPUS, 3, 140, 271, 502, 733, 964]  # a student with six courses


class Ours:
    def __init__(self, folder: Path) -> None:
        self.snapshot = Snapshot(folder)
        audience = self.snapshot.column("audience")
        self.open, self.granted = audience == CAMPUS, np.isin(audience, AUDIENCES[1:]).nonzero()[0]
        self.synonyms = Synonyms()

    @staticmethod
    def build(folder: Path, documents: Iterable[Document]) -> None:
        Writer.create(folder).write_all(documents)

    def search(self, text: str, audiences: list[int]) -> Answer:
        allowed = self.open.copy()
        allowed[self.granted] = True
        matches = match(self.snapshot, parse(text, self.synonyms), allowed)
        matches, counts = narrow(self.snapshot, matches, dict.fromkeys(FACETS, ()))
        rank(self.snapshot, matches, 20)
        return len(matches.rows), [
            {v: n for v, n in enumerate(counts[name].tolist()) if n} for name in FACETS
        ]


ENGINES: dict[str, Any] = {"ours": Ours, "tantivy": Tantivy, "whoosh": Whoosh}


def build(name: str, folder: Path, corpus: Corpus) -> float:
    """Seconds of processor time, without those spent making up the text or analysing it for a peer."""
    took, making = folder.with_suffix(".seconds"), 0.0

    def documents() -> Iterator[Any]:
        nonlocal making
        for id_ in range(1, corpus.size + 1):
            start = time.thread_time()
            document = corpus.document(id_)
            ready = document if name == "ours" else (document, analysed(document))
            making += time.thread_time() - start
            yield ready

    if not took.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        start = time.process_time()
        ENGINES[name].build(folder, documents())
        took.write_text(str(time.process_time() - start - making))
    return float(took.read_text())


def timed(search: Callable[[Any, list[int]], Answer], queries: list[Any]) -> tuple[np.ndarray, list[Answer]]:
    times, answers = [], []
    for query in queries:
        start = time.process_time()
        answers.append(search(query, AUDIENCES))
        times.append(time.process_time() - start)
    return np.array(times) * 1000, answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--resources", type=int, default=100_000)
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    options = parser.parse_args()
    corpus = Corpus(options.resources)
    texts = corpus.queries(options.queries, options.seed)
    parsed = [parse(text, Synonyms()) for text in texts]
    # Longer queries have a different minimum match in each engine.
    short = [number for number, query in enumerate(parsed) if len(query.words) <= 2]
    first: list[Answer] = []
    print("engine   build s  size MB  cold p50/p95 ms  warm p50/p95 ms  mean hits  same counts as the first")
    for name in options.engines:
        folder = options.folder / f"{name}-{options.resources}"
        seconds = build(name, folder, corpus)
        search, queries = ENGINES[name](folder).search, texts if name == "ours" else parsed
        cold, answers = timed(search, queries)
        warm = np.median([timed(search, queries)[0] for _ in range(1 if name == "whoosh" else 5)], axis=0)
        first = first or answers
        compared = [answers[number] == first[number] for number in short if answers[number][0]]
        print(
            f"{name:8} {seconds:7.0f} {sum(path.stat().st_size for path in folder.iterdir()) / 1e6:8.0f}",
            *("{:8.2f}/{:<7.2f}".format(*np.percentile(times, [50, 95])) for times in (cold, warm)),
            f"{np.mean([total for total, _ in answers]):10.0f}",
            f" {sum(compared)} of {len(compared)} short queries",
            flush=True,
        )


if __name__ == "__main__":
    main()
