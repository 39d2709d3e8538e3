"""Which rows answer a query, and their BM25F scores."""

import math
from dataclasses import dataclass, field

import numpy as np

from search.engine.query import Query, Word
from search.engine.snapshot import K1, Postings, Snapshot
from search.engine.terms import Floats, Ints, Mask, Phrase

TITLE_BONUS = 1.0
# One integer a row sums both the rarity of its words, above these bits, and its score, within them.
_SCORE_BITS = 20
_SCORE = (1 << _SCORE_BITS) - 1


@dataclass(frozen=True)
class Weighed:
    word: Word
    postings: Postings
    idf: float
    rarity: int


@dataclass(frozen=True)
class Matches:
    query: Query  # as it was answered, with any guesses
    rows: Ints
    scores: Floats
    words: dict[Phrase, Weighed] = field(default_factory=dict)  # those that count
    is_partial: bool = False  # some word is nowhere, or nothing has enough of them


def rarity(holders: int, among: int) -> int:
    """Whole bits of surprise at finding a word: at least 1, and 0 for a word that is nowhere."""
    return (2 * among // holders).bit_length() - 1 if holders else 0


def minimum_match(rarities: list[int]) -> int:
    """A hit has words that carry 40% of the query's rarity, falling to 20% for six words or more."""
    return math.ceil(sum(rarities) * min(0.4, max(0.2, 1.2 / len(rarities))))


def match(snapshot: Snapshot, query: Query, allowed: Mask) -> Matches:
    """`allowed` holds live rows only. Rarity and idf rest on them alone, so hidden rows change no count."""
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
    among = int(np.count_nonzero(allowed))
    words = {word.phrase: _weighed(snapshot, word, allowed, among) for word in query.counted}
    # A few words are usually a name or a subject, and belong in the title. A sentence is a question.
    title_bonus = TITLE_BONUS / len(words)
    unit = (K1 + 1.01 + title_bonus) * sum(word.idf for word in words.values()) / _SCORE
    totals = np.zeros(len(allowed), dtype=np.int32)
    for word in words.values():
        gains = (word.postings.scores * (word.idf / unit)).astype(np.int32)
        gains += word.rarity << _SCORE_BITS
        np.add.at(totals, word.postings.rows, gains)
        np.add.at(totals, word.postings.titled, np.int32(title_bonus * word.idf / unit))
    rarities = [word.rarity for word in words.values()]
    needed = sum(rarities) if len(words) <= 2 and len(query.words) <= 3 else minimum_match(rarities)
    rows = ((totals >= max(1, needed) << _SCORE_BITS) & allowed).nonzero()[0]
    is_partial = not all(rarities)
    if at_any_rate and not len(rows):
        rows, is_partial = ((totals > _SCORE) & allowed).nonzero()[0], True
    return Matches(query, rows, (totals.take(rows) & _SCORE) * unit, words, is_partial and len(rows) > 0)


def _weighed(snapshot: Snapshot, word: Word, allowed: Mask, among: int) -> Weighed:
    postings = snapshot.postings(word.wordings)
    holders = int(np.count_nonzero(allowed.take(postings.rows)))
    return Weighed(
        word, postings, math.log(1 + (among - holders + 0.5) / (holders + 0.5)), rarity(holders, among)
    )
