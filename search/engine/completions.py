"""Suggestions while typing. They are drawn from the titles of allowed rows, and from nothing else."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from search import analyser, chinese
from search.engine import pinyin
from search.engine.ranking import best
from search.engine.snapshot import Snapshot
from search.engine.terms import (
    INITIAL,
    LONGEST_PREFIX,
    PLACE,
    PREFIX,
    ROW_SHIFT,
    SYLLABLE,
    Field,
    Ints,
    Mask,
    Phrase,
    field_of,
    in_a_row,
)

MOST_PIECES = 12


def titled_like(snapshot: Snapshot, text: str, allowed: Mask, count: int) -> Ints:
    """Rows whose title has a word that starts like each one typed. Short titles that start so come first."""
    pieces = analyser.pieces(text)[:MOST_PIECES]
    leads = np.zeros(len(allowed), dtype=bool)
    for number, piece in enumerate(pieces):
        holds = np.zeros(len(allowed), dtype=bool)
        for phrase in _beginnings(piece):
            found = snapshot.occurrences(phrase)
            found = found[field_of(found) == Field.TITLE]
            holds[found >> ROW_SHIFT] = True
            if number == 0:
                leads[found[found & PLACE == 0] >> ROW_SHIFT] = True
        allowed = allowed & holds
    rows = allowed.nonzero()[0] if pieces else np.empty(0, dtype=np.int64)
    return rows[best(leads[rows] * 1000 - snapshot.column("title_size")[rows], rows, snapshot.ids, count)]


def _beginnings(piece: str) -> Iterator[Phrase]:
    if analyser.is_chinese(piece):
        yield in_a_row(list(piece))
        return
    spellings = [spelling.lower() for spelling, _ in analyser.parts(piece)]
    if spellings:
        yield in_a_row([PREFIX + spelling[:LONGEST_PREFIX] for spelling in spellings])
    if re.fullmatch("[a-z]{2,40}", letters := piece.lower()):
        yield in_a_row([INITIAL + letter for letter in letters])
        # The last syllable may be half typed; its first letter stands for it.
        for end in range(len(letters), max(len(letters) - 5, 1), -1):
            if readings := pinyin.readings(letters[:end]):
                half = [INITIAL + letters[end]] if end < len(letters) else []
                yield from (in_a_row([SYLLABLE + sound for sound in sounds] + half) for sounds in readings)
                if half:
                    break


def completed(text: str, titles: Iterable[str], count: int) -> list[str]:
    """The text with its last word finished as the titles finish it, commonest first."""
    text = analyser.fold(text)
    pieces = analyser.PIECE.findall(text)
    if not pieces or not text.endswith(last := pieces[-1]):
        return []
    endings: Counter[str] = Counter()
    for title in titles:
        for piece in analyser.PIECE.findall(analyser.fold(title)):
            if analyser.is_chinese(last) and last in piece:
                endings[_rest_of_word(piece, piece.index(last) + len(last))] += 1
            elif piece.startswith(last):
                endings[piece[len(last) :]] += 1
    endings.pop("", None)
    return [text + ending for ending, _ in endings.most_common(count)]


def _rest_of_word(run: str, typed: int) -> str:
    end = 0
    for word in chinese.chinese_words(run):
        end += len(word)
        if end > typed and len(word) > 1:
            return run[typed:end]
    return ""
