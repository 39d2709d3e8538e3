"""Finds the passage in which a hit best answers the query, and marks the words in it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from search import analyser
from search.engine.documents import DESCRIPTION
from search.engine.matching import Matches
from search.engine.query import Query
from search.engine.ranking import within
from search.engine.snapshot import Snapshot
from search.engine.terms import ROW_SHIFT, Field, Ints, Phrase, field_of

WIDTH = 200  # in Latin characters
_MOST_MARKS = 40

# Stretches of text, each with whether it is a match. Pages and the API escape them as any other text.
Marked = list[tuple[str, bool]]
_Span = tuple[int, int, tuple[str, ...]]  # where a match starts and ends, and what it matches


def best_passages(snapshot: Snapshot, matches: Matches, rows: Ints) -> list[tuple[int, int]]:
    """For each row, a page and the character at which the passage starts. The description wins a tie."""
    if not len(rows):
        return []
    firsts, pages, starts = snapshot.passages
    sought = [([phrase for phrase, _ in each.word.wordings], each.idf) for each in matches.words.values()]
    sought += [([phrase], 100.0) for phrase in matches.query.phrases]
    found, gains = [np.empty(0, dtype=np.int64)], [np.empty(0)]
    for phrases, weight in sought:
        occurrences = within([snapshot.occurrences(phrase) for phrase in phrases], rows)[0]
        occurrences = occurrences[field_of(occurrences) >= Field.DESCRIPTION]
        passages, counts = np.unique(firsts.searchsorted(occurrences, side="right") - 1, return_counts=True)
        found.append(passages)
        gains.append(weight * np.where(pages[passages] == DESCRIPTION, 1.3, 1.25 - 0.25 / counts))
    passages, places = np.unique(np.concatenate(found), return_inverse=True)
    passages = passages[np.lexsort((-passages, np.bincount(places, np.concatenate(gains))))]
    chosen = dict(zip((firsts[passages] >> ROW_SHIFT).tolist(), passages.tolist(), strict=True))
    return [
        (int(pages[chosen[row]]), int(starts[chosen[row]])) if row in chosen else (DESCRIPTION, 0)
        for row in rows.tolist()
    ]


class Highlighter:
    def __init__(self, query: Query) -> None:
        phrases = [*query.phrases, *(phrase for word in query.counted for phrase, _ in word.wordings)]
        self._sought = {atoms for phrase in phrases if (atoms := _text_atoms(phrase))}
        patterns = [r"[\W_]{0,3}".join(map(_pattern, atoms)) for atoms in self._sought]
        self._candidates = re.compile(
            "|".join(sorted(patterns, key=len, reverse=True)) or "(?!)", re.IGNORECASE
        )

    def whole(self, text: str) -> Marked:
        return _marked(text, list(self._spans(text)), 0, len(text))

    def snippet(self, text: str) -> Marked:
        """The stretch with the most different matches, cut between words."""
        text = " ".join(text.split())
        width = WIDTH * len(text) // max(1, (len(text) + len(text.encode(errors="replace"))) // 2)
        spans = list(self._spans(text))

        def variety(first: int) -> int:
            return len({atoms for a, b, atoms in spans if first <= a and b <= first + width * 3 // 4})

        first = max([0, *(span[0] for span in spans)], key=variety)
        start = max(0, min(first - width // 4, len(text) - width))
        if start:
            start = max(start, text.find(" ", start, min(first, start + 15)) + 1)
        end = min(len(text), start + width)
        if end < len(text) and (space := text.rfind(" ", end - 15, end)) > first:
            end = space
        ellipsis = [("…", False)]
        return ellipsis * (start > 0) + _marked(text, spans, start, end) + ellipsis * (end < len(text))

    def _spans(self, text: str) -> Iterator[_Span]:
        plain = analyser.plain(text)
        # Folding can change the length: ﬁ is two letters.
        ends = None if len(plain) == len(text) else list(accumulate(len(analyser.plain(c)) for c in text))
        for _, found in zip(range(_MOST_MARKS), self._candidates.finditer(plain), strict=False):
            if (atoms := tuple(analyser.atoms(found[0]))) in self._sought:
                start, end = found.span()
                if ends:
                    start, end = bisect_left(ends, start + 1), bisect_left(ends, end) + 1
                yield start, end, atoms


def _text_atoms(phrase: Phrase) -> tuple[str, ...]:
    """Nothing for pinyin and the like, which cannot be seen in the text."""
    if not all(term[0].isalnum() or term == ".net" for term, _ in phrase):
        return ()
    return tuple(atom for term, _ in phrase for atom in (term if analyser.is_chinese(term) else [term]))


def _pattern(atom: str) -> str:
    """Matches every word that might have this stem; `_spans` then checks."""
    if analyser.is_chinese(atom) or not atom.isalnum():
        return re.escape(atom)
    if atom.isdigit():
        return rf"(?<!\d){atom}(?!\d)"
    start = atom[: max(3, len(atom) - 2)] if len(atom) > 3 else atom
    return rf"{'' if atom == 'js' else '(?<![a-z])'}{start}[a-zα-ωа-я]*?(?=js\b|[^a-zα-ωа-я]|$)(?:\+\+|#)?"


def _marked(text: str, spans: list[_Span], start: int, end: int) -> Marked:
    parts: Marked = []
    for first, last, _ in spans:
        first, last = max(first, start), min(last, end)
        if first >= last:
            continue
        if parts and not text[start:first].strip():
            parts[-1] = (parts[-1][0] + text[start:last], True)
        else:
            parts += [(text[start:first], False), (text[first:last], True)]
        start = last
    return [part for part in (*parts, (text[start:end], False)) if part[0]]
