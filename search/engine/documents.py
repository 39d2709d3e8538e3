"""Inverts a batch of documents. Python sees each distinct word once; NumPy does the rest."""

import re
import zlib
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from search import analyser, chinese
from search.engine import pinyin
from search.engine.terms import (
    FIELD_SHIFT,
    INITIAL,
    KEY,
    LONGEST_PREFIX,
    PLACE,
    PREFIX,
    ROW_SHIFT,
    SPELLING,
    SYLLABLE,
    Field,
    Ints,
    field_of,
    ranges,
    run_starts,
)
from search.stopwords import STOP_WORDS

ROW_BITS = 14
TERM_SHIFT = ROW_SHIFT + ROW_BITS
MOST_ROWS = 1 << ROW_BITS
MOST_TERMS = 1 << (63 - TERM_SHIFT)
KEYWORDS = 48
_LABEL_GAP = 16
LONGEST_PASSAGE = 1500
# Page numbers for the two texts that are not in a file.
DESCRIPTION, BODY = -1, 0

_PASSAGE = re.compile(rf"(?s).{{1,{LONGEST_PASSAGE - 1}}}(?:\s|[。！？，]|\Z)|.{{1,{LONGEST_PASSAGE}}}")
_MARKUP = re.compile(r"(?m)^ *(?:#+|[-*+>]) |\*\*|`+|!?\[(?=[^][]*\]\()|\]\([^()\s]*\)|<https?:[^<>\s]*>")


# A term's rows, the step from each row to the next, its count in each, and its places as 32-bit integers.
TermPostings = tuple[list[int], list[int], list[int], bytes]


@dataclass(frozen=True)
class Document:
    id: int
    title: str
    description: str = ""
    labels: Sequence[str] = ()  # tags, teachers, the names of its subject and course
    pages: Sequence[tuple[int, str]] = ()  # the number and text of each page of its file
    keys: Sequence[str] = ()  # exact values to filter by
    courses: Sequence[int] = ()
    values: Mapping[str, int] = field(default_factory=dict)  # to count, filter and sort by
    stamp: int = 0  # changes whenever any of the above does


class _Vocabulary(dict[str, int]):
    def __missing__(self, term: str) -> int:
        number = self[term] = len(self)
        return number


class _Words(dict[str, int]):
    """Numbers each distinct word, and keeps the terms that it stands for."""

    def __init__(self, vocabulary: _Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.widths: list[int] = []
        self.starts = array("q", [0])
        self.entries = array("q")  # term << TERM_SHIFT | offset within the word

    def __missing__(self, word: str) -> int:
        if analyser.is_chinese(word):
            terms = list(enumerate(word))
            width = len(word)
            if width > 1:
                terms += [(0, word), *chinese.inner_words(word)]
        else:
            parts = analyser.parts(word)
            terms = [(offset, term) for offset, (_, term) in enumerate(parts)]
            terms += [(0, SPELLING + spelling) for spelling, _ in parts if is_correctable(spelling)]
            width = len(parts)
        self.entries.extend([self.vocabulary[term] << TERM_SHIFT | offset for offset, term in terms])
        self.starts.append(len(self.entries))
        self.widths.append(width)
        number = self[word] = len(self)
        return number


def is_correctable(spelling: str) -> bool:
    return 3 <= len(spelling) <= 24 and spelling.isalpha() and spelling not in STOP_WORDS


def atom_size(atom: str) -> int:
    """Two Chinese characters say about as much as one word."""
    return 1 if analyser.is_chinese(atom) else 2


class Batch:
    """The documents of one segment."""

    def __init__(self) -> None:
        self.ids: list[int] = []
        self.size = 0  # in positions
        self._vocabulary = _Vocabulary()
        self._words = _Words(self._vocabulary)
        self._values: list[Mapping[str, int]] = []
        self._lengths: list[list[int]] = []
        self._passages: list[tuple[int, int, int]] = []  # first occurrence, page, character on that page
        self._courses: list[tuple[int, int]] = []
        self._extra = array("q")
        self._texts: list[tuple[int, int]] = []  # first occurrence and number of words, not yet expanded
        self._stream: list[int] = []
        self._expanded: list[Ints] = []

    def has_room(self, positions: int) -> bool:
        return self.size < positions and len(self.ids) < MOST_ROWS and len(self._vocabulary) < MOST_TERMS // 4

    def add(self, document: Document) -> None:
        row = len(self.ids) << ROW_SHIFT
        title, labels, description, file = (row | part << FIELD_SHIFT for part in Field)
        words = _cut(document.title)
        lengths = [self._add_words(words, title), 0, 0, 0]
        self._add_ways_to_type(words, title, is_title=True)
        for number, label in enumerate(map(_cut, document.labels)):
            place = labels + lengths[1] + number * _LABEL_GAP
            lengths[1] += self._add_words(label, place)
            self._add_ways_to_type(label, place, is_title=False)
        lengths[2] = self._add_pages([(DESCRIPTION, document.description)], description)
        lengths[3] = self._add_pages(document.pages, file)
        self._courses += [(len(self.ids), course) for course in document.courses]
        for key in document.keys:
            self._add_term(KEY + key, row)
        self.ids.append(document.id)
        telling = [atom for word in words if word not in STOP_WORDS for atom in analyser.atoms(word)]
        title_size = sum(atom_size(atom) for atom in telling if not atom.isascii() or atom not in STOP_WORDS)
        self._values.append({**document.values, "stamp": document.stamp, "title_size": title_size})
        self._lengths.append(lengths)
        self.size += sum(lengths)

    def _add_term(self, term: str, occurrence: int) -> None:
        self._extra.append(self._vocabulary[term] << TERM_SHIFT | occurrence)

    def _add_pages(self, pages: Iterable[tuple[int, str]], first: int) -> int:
        """Long pages go in passages, so that a snippet never needs the whole of one."""
        length = 0
        for page, text in pages:
            for passage in _PASSAGE.finditer(text):
                if length > PLACE >> 3 or len(self._vocabulary) > MOST_TERMS * 0.9:
                    return length  # 33 million words, or a million different ones: a data dump, not a text
                self._passages.append((first + length, page, passage.start()))
                length += self._add_words(_cut(readable(page, passage.group())), first + length)
        return length

    def _add_words(self, words: list[str], first: int) -> int:
        numbers = list(map(self._words.__getitem__, words))
        self._stream += numbers
        self._texts.append((first, len(numbers)))
        if len(self._stream) > 500_000:
            self._expand()
        return sum(map(self._words.widths.__getitem__, numbers))

    def _add_ways_to_type(self, words: list[str], place: int, *, is_title: bool) -> None:
        for word in words:
            for offset, term in _ways_to_type(word, is_title):
                self._add_term(term, place + offset)
            place += self._words.widths[self._words[word]]

    def _expand(self) -> None:
        """Turns the waiting words into occurrences of their terms."""
        words = np.array(self._stream, dtype=np.int64)
        firsts, counts = np.array(self._texts, dtype=np.int64).reshape(-1, 2).T
        before = np.append(0, np.array(self._words.widths, dtype=np.int64)[words].cumsum())
        places = before[:-1] + (firsts - before[counts.cumsum() - counts]).repeat(counts)
        starts = np.array(self._words.starts)
        sizes = np.diff(starts)[words]
        self._expanded.append(
            np.array(self._words.entries)[ranges(starts[words], sizes)] + places.repeat(sizes)
        )
        self._stream, self._texts = [], []

    def invert(self) -> Inverted:
        self._expand()
        occurrences = np.concatenate([*self._expanded, np.array(self._extra)])
        self._expanded = []
        occurrences.sort()
        terms = list(self._vocabulary)
        # Only the rows of a spelling matter, so its first place in each will do.
        is_needed = np.array([term[0] != SPELLING for term in terms], dtype=bool)[occurrences >> TERM_SHIFT]
        is_needed[run_starts(occurrences >> ROW_SHIFT)] = True
        occurrences = occurrences[is_needed]
        bounds = np.searchsorted(occurrences, np.arange(len(terms) + 1) << TERM_SHIFT)
        arrays: dict[str, np.ndarray] = {
            "id": np.array(self.ids, dtype=np.int64),
            "lengths": np.array(self._lengths, dtype=np.int32),
            "passages": np.array(self._passages, dtype=np.int64).reshape(-1, 3),
            "courses": np.array(self._courses, dtype=np.int64).reshape(-1, 2),
            "spellings": np.frombuffer(" ".join(t[1:] for t in terms if t[0] == SPELLING).encode(), np.uint8),
        }
        arrays["keywords"], arrays["keyword_counts"] = _keywords(occurrences, terms, len(self.ids))
        for name in self._values[0]:
            arrays[name] = np.array([values[name] for values in self._values], dtype=np.int64)
        return Inverted(terms, bounds, occurrences, arrays)


@dataclass(frozen=True)
class Inverted:
    terms: list[str]
    bounds: Ints
    occurrences: Ints
    arrays: dict[str, np.ndarray]

    def postings(self) -> Iterator[tuple[str, TermPostings]]:
        """Each term, in order."""
        starts = run_starts(self.occurrences >> ROW_SHIFT)
        rows = (self.occurrences[starts] >> ROW_SHIFT) & (MOST_ROWS - 1)
        counts = np.diff(starts, append=len(self.occurrences))
        firsts = np.searchsorted(starts, self.bounds)
        steps = np.diff(rows, prepend=0)
        steps[firsts[:-1]] = rows[firsts[:-1]]
        places = (self.occurrences.astype("<u4") & PLACE).tobytes()
        lists, offsets = firsts.tolist(), (self.bounds * 4).tolist()
        for number in sorted(range(len(self.terms)), key=self.terms.__getitem__):
            own = slice(lists[number], lists[number + 1])
            packed = places[offsets[number] : offsets[number + 1]]
            yield self.terms[number], (rows[own].tolist(), steps[own].tolist(), counts[own].tolist(), packed)


def keyword_hash(term: str) -> int:
    return zlib.crc32(term.encode()) & 0xFFFF


def _keywords(occurrences: Ints, terms: list[str], rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's most frequent content words, hashed to 16 bits, and their counts."""
    is_word = np.array([len(t) > 1 and t[0].isalpha() and t not in STOP_WORDS for t in terms], dtype=bool)
    hashes = np.array([keyword_hash(term) for term in terms], dtype=np.uint16)
    starts = run_starts(occurrences >> ROW_SHIFT)
    counts = np.diff(starts, append=len(occurrences))
    kept = is_word[occurrences[starts] >> TERM_SHIFT]
    firsts, counts = occurrences[starts[kept]], counts[kept]
    term, row = firsts >> TERM_SHIFT, (firsts >> ROW_SHIFT) & (MOST_ROWS - 1)
    counts += field_of(firsts) <= Field.LABELS
    # Ties go by hash, so that a row's keywords do not depend on its neighbours in the batch.
    order = np.lexsort((hashes[term], -counts, row))
    term, row, counts = term[order], row[order], counts[order]
    rank = np.arange(len(row)) - np.searchsorted(row, row)
    top = rank < KEYWORDS
    keywords, keyword_counts = np.zeros((rows, KEYWORDS), np.uint16), np.zeros((rows, KEYWORDS), np.uint8)
    keywords[row[top], rank[top]] = hashes[term[top]]
    keyword_counts[row[top], rank[top]] = counts[top].clip(max=255)
    return keywords, keyword_counts


@lru_cache(maxsize=20_000)
def _ways_to_type(word: str, is_title: bool) -> tuple[tuple[int, str], ...]:
    """Pinyin and, for a title, its initials and the beginnings of words. Each has its offset in the word."""
    if analyser.is_chinese(word):
        sounds = [
            (offset, sound) for offset, character in enumerate(word) for sound in pinyin.sounds(character)
        ]
        terms = {(offset, SYLLABLE + sound) for offset, sound in sounds}
        return (*terms, *{(offset, INITIAL + sound[0]) for offset, sound in sounds if is_title})
    return tuple(
        (offset, PREFIX + spelling[:size].lower())
        for offset, (spelling, _) in enumerate(analyser.parts(word) if is_title else ())
        for size in range(1, min(len(spelling), LONGEST_PREFIX) + 1)
    )


def _cut(text: str) -> list[str]:
    pieces = analyser.pieces(text)
    if text.isascii():
        return pieces
    words: list[str] = []
    for piece in pieces:
        if analyser.is_chinese(piece):
            words += chinese.chinese_words(piece)
        else:
            words.append(piece)
    return words


def readable(page: int, text: str) -> str:
    """Without Markdown's marks and link addresses. Rendering it in full would double the time to index."""
    return _MARKUP.sub("", text) if page in (DESCRIPTION, BODY) else text
