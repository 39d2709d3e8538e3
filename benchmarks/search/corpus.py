"""A made-up library for the search benchmarks: seeded, with word frequencies as skewed as real text's."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np

from search.engine.documents import Document
from search.stopwords import STOP_WORDS

VOCABULARY = 60_000
SUBJECTS, COURSES, TYPES, LEVELS = 200, 1000, 6, 4
FIELDS = 8  # set so that a word of a title finds about the share of the library that it does in edX's list
CHINESE_SHARE = 0.4
FILE_SHARE = 0.02  # with 20 to 60 pages of 300 words
CAMPUS = 0  # an audience; the others are courses


@dataclass(frozen=True)
class Tongue:
    words: np.ndarray
    cumulative: np.ndarray
    space: str
    stop: str

    def draw(self, random: np.random.Generator, subject: int, count: int, telling: float) -> list[str]:
        """A share `telling` of the words comes from those of the subject's broad field."""
        numbers = self.cumulative.searchsorted(random.random(count))
        own = random.random(count) < telling
        numbers[own] = 50 + subject % FIELDS + (random.geometric(0.04, own.sum()) - 1) * FIELDS
        return self.words[numbers].tolist()

    def text(self, random: np.random.Generator, subject: int, count: int) -> str:
        words = self.draw(random, subject, count, 0.2)
        return self.stop.join(self.space.join(words[start : start + 12]) for start in range(0, count, 12))


def _english() -> Tongue:
    syllables = [
        "".join(letters) for letters in product("bcdfghklmnprstvw", "aeiou", ["", "r", "l", "t", "m"])
    ]
    random = np.random.default_rng(1)
    made = (
        "".join(syllables[n] for n in random.integers(len(syllables), size=2 + n % 2)) for n in range(10**5)
    )
    common = [
        "the",
        "of",
        "and",
        "to",
        "a",
        "in",
        "is",
        "for",
        "that",
        "with",
        "on",
        "as",
        "are",
        "by",
        "this",
    ]
    common += sorted(word for word in STOP_WORDS if word.isascii())[:35]
    words = list(dict.fromkeys([*common, *made]))[:VOCABULARY]
    weights = 1 / (np.arange(VOCABULARY) + 2.7)
    return Tongue(np.array(words, dtype=object), weights.cumsum() / weights.sum(), " ", ". ")


def _chinese() -> Tongue:
    """Real words at their real frequencies, from jieba's dictionary."""
    spec = find_spec("jieba")
    assert spec is not None and spec.origin is not None  # noqa: PT018
    lines = Path(spec.origin).with_name("dict.txt").read_text(encoding="utf-8").splitlines()
    entries = sorted((line.split() for line in lines), key=lambda entry: -int(entry[1]))[:VOCABULARY]
    weights = np.array([int(entry[1]) for entry in entries])
    return Tongue(np.array([e[0] for e in entries], dtype=object), weights.cumsum() / weights.sum(), "", "，")


class Corpus:
    def __init__(self, size: int) -> None:
        self.size = size
        self._tongues = _english(), _chinese()

    def _start(self, id_: int) -> tuple[np.random.Generator, Tongue, int, list[str]]:
        random = np.random.default_rng(id_)
        tongue = self._tongues[random.random() < CHINESE_SHARE]
        subject = int(SUBJECTS * random.random() ** 2)
        return random, tongue, subject, tongue.draw(random, subject, int(random.integers(3, 9)), 0.6)

    def document(self, id_: int) -> Document:
        random, tongue, subject, title = self._start(id_)
        course = int(random.integers(1, COURSES + 1))
        pages = random.integers(20, 61) if id_ % round(1 / FILE_SHARE) == 0 else 0
        return Document(
            id=id_,
            title=tongue.space.join(title),
            description=tongue.text(random, subject, int(random.integers(30, 121))),
            labels=tongue.draw(random, subject, 2, 1),
            values={
                "type": int(random.integers(TYPES)),
                "subject": subject,
                "level": int(random.integers(LEVELS)),
                "audience": CAMPUS if random.random() < 0.7 else course,
            },
            courses=[course],
            pages=[(page, tongue.text(random, subject, 300)) for page in range(1, pages + 1)],
        )

    def __iter__(self) -> Iterator[Document]:
        return map(self.document, range(1, self.size + 1))

    def queries(self, count: int, seed: int) -> list[str]:
        """Of twenty: 15 are one to three words of a title, 2 a whole title, 2 a sentence and 1 a phrase."""
        random = np.random.default_rng(seed)
        queries: list[str] = []
        while len(queries) < count:
            _, tongue, subject, title = self._start(int(random.integers(1, self.size + 1)))
            telling = [word for word in title if word not in STOP_WORDS]
            kind = len(queries) % 20
            if len(telling) < 3:
                continue
            if kind < 15:
                queries.append(" ".join(telling[: (1, 2, 2, 1, 3)[kind % 5]]))
            elif kind < 17:
                queries.append(tongue.space.join(title))
            elif kind < 19:
                queries.append(tongue.space.join(tongue.draw(random, subject, 12, 0.4)))
            else:
                queries.append(f'"{tongue.space.join(title[:2])}"')
        return queries
