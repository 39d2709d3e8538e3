"""Which rows answer a query, and their BM25F scores."""

import math
from dataclasses import dataclass

import numpy as np

from search.engine.query import Query
from search.engine.snapshot import Snapshot
from search.engine.terms import Floats, Ints, Mask

TITLE_BONUS = 1.0
# A matched word adds its rarity times this beside its score, so that one pass sums both.
_RARITY = 8192.0


@dataclass(frozen=True)
class Matches:
    query: Query  # as it was answered, with any guesses
    rows: Ints
    scores: Floats
    is_partial: bool = False  # some word is nowhere, or nothing has enough of them


def rarity(holders: int, among: int) -> int:
    """Whole bits of surprise at finding a word: at least 1, and 0 for a word that is nowhere."""
    return (2 * among // holders).bit_length() - 1 if holders else 0


def minimum_match(rarities: list[int]) -> int:
    """A hit has words that carry 40% of the query's rarity, falling to 20% for six words or more."""
    return math.ceil(sum(rarities) * min(0.4, max(0.2, 1.2 / len(rarities))))


def match(snapshot: Snapshot, query: Query, allowed: Mask) -> Matches:
    """`allowed` holds live rows only. Every choice rests on them alone, so hidden rows change no count."""
    for phrase in query.phrases:
        allowed = allowed & snapshot.mask(snapshot.rows_with(phrase))
    for phrase in query.excluded:
        allowed = allowed & ~snapshot.mask(snapshot.rows_with(phrase))
    if not query.words:
        rows = allowed.nonzero()[0]
        return Matches(query, rows, np.zeros(len(rows)))

    strict = _match_words(snapshot, query, allowed, at_any_rate=False)
    if len(strict.rows) and not strict.is_partial:
        return strict
    return _match_words(snapshot, query.loosened(), allowed, at_any_rate=True)


def _match_words(snapshot: Snapshot, query: Query, allowed: Mask, *, at_any_rate: bool) -> Matches:
    words = [snapshot.postings(word.wordings) for word in query.counted]
    needs_all = len(words) <= 2 and len(query.words) <= 3
    if needs_all and not at_any_rate:
        rarities = [1] * len(words)
    else:
        among = int(np.count_nonzero(allowed))
        rarities = [rarity(int(np.count_nonzero(allowed[word.rows])), among) for word in words]
    totals = np.zeros(len(allowed))
    for word, bits in zip(words, rarities, strict=True):
        np.add.at(totals, word.rows, np.add(word.scores, bits * _RARITY, dtype=np.float64))
        # A few words are usually a name or a subject, and belong in the title. A sentence is a question.
        np.add.at(totals, word.titled, TITLE_BONUS * word.idf / len(words))
    needed = sum(rarities) if needs_all else minimum_match(rarities)
    rows = ((totals >= max(1, needed) * _RARITY) & allowed).nonzero()[0]
    is_partial = not all(rarities)
    if at_any_rate and not len(rows):
        rows, is_partial = ((totals >= _RARITY) & allowed).nonzero()[0], True
    scores = totals[rows]
    scores -= np.floor(scores * (1 / _RARITY)) * _RARITY
    return Matches(query, rows, scores, is_partial and len(rows) > 0)
