"""“Did you mean”. A correction is offered only if a row that the person may see is spelled that way."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice, product

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from search import analyser
from search.engine import pinyin
from search.engine.documents import is_correctable
from search.engine.query import Query
from search.engine.snapshot import Snapshot
from search.engine.terms import PLACE, ROW_SHIFT, SPELLING, SYLLABLE, Field, Mask, field_of, in_a_row

MOST_CORRECTED = 3
LONGEST_CHINESE = 10

Titles = Callable[[list[int]], dict[int, str]]


def correct(snapshot: Snapshot, text: str, query: Query, allowed: Mask, titles: Titles) -> str | None:
    """The text with its unknown words replaced, if there is anything to replace them by."""
    unknown = {
        word.spelling
        for word in query.counted
        if not allowed[snapshot.postings(word.wordings).rows].any()
        and not allowed[snapshot.postings(word.wordings + word.guesses).rows].any()
    }
    tried = 0

    def respell(piece: re.Match[str]) -> str:
        nonlocal tried
        typed, better = piece[0].casefold(), None
        if tried < MOST_CORRECTED:
            if analyser.is_chinese(typed):
                if 1 < len(typed) <= LONGEST_CHINESE and _looks_mistyped(query, unknown):
                    tried += 1
                    better = _homophone(snapshot, typed, allowed, titles)
            # Beside an unknown word, others are checked too: a slip can still have some word's stem.
            elif unknown and is_correctable(typed) and not _holders(snapshot, typed, allowed):
                tried += 1
                better = _nearest(snapshot, typed, allowed)
                if better and typed not in unknown and analyser.atoms(better) == analyser.atoms(typed):
                    better = None
        return better or piece[0]

    plain = analyser.plain(text)
    corrected = analyser.PIECE.sub(respell, plain)
    return corrected if corrected != plain else None


def _nearest(snapshot: Snapshot, typed: str, allowed: Mask) -> str | None:
    """The fewest edits away, and of those the one in most rows."""
    reach = 1 if len(typed) <= 5 else 2
    distances = {
        spelling: distance
        for spellings in snapshot.spellings()
        for spelling, distance, _ in process.extract(
            typed, spellings, scorer=OSA.distance, score_cutoff=reach, limit=None
        )
    }
    for edits in range(1, reach + 1):
        near = [spelling for spelling in sorted(distances) if distances[spelling] == edits]
        holders = {spelling: _holders(snapshot, spelling, allowed) for spelling in near}
        if any(holders.values()):
            return max(holders, key=holders.__getitem__)
    return None


def _holders(snapshot: Snapshot, spelling: str, allowed: Mask) -> int:
    return int(np.count_nonzero(allowed[snapshot.occurrences(in_a_row([SPELLING + spelling])) >> ROW_SHIFT]))


def _looks_mistyped(query: Query, unknown: set[str]) -> bool:
    """A wrong character leaves a word that nothing holds, or falls out of the words around it."""
    return bool(unknown) or (len(query.words) > 1 and any(len(word.spelling) == 1 for word in query.counted))


def _homophone(snapshot: Snapshot, typed: str, allowed: Mask, titles: Titles) -> str | None:
    """Chinese is mistyped by picking the wrong character for a sound, so find a title that sounds alike."""
    if allowed[snapshot.rows_with(in_a_row(list(typed)))].any():
        return None
    for sounds in islice(product(*map(pinyin.sounds, typed)), 4):
        found = snapshot.occurrences(in_a_row([SYLLABLE + sound for sound in sounds]))
        found = found[allowed[found >> ROW_SHIFT] & (field_of(found) == Field.TITLE)][:20]
        if len(found):
            ids = snapshot.ids[found >> ROW_SHIFT].tolist()
            known = titles(ids)
            spellings = Counter(
                "".join(analyser.atoms(known.get(id_, ""))[place : place + len(typed)])
                for id_, place in zip(ids, (found & PLACE).tolist(), strict=True)
            )
            return next((best for best, _ in spellings.most_common() if set(best) & set(typed)), None)
    return None
