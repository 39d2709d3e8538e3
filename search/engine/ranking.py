"""Orders matches. BM25F picks a short list, on which costlier evidence can only add to a score."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from search.engine.documents import atom_size
from search.engine.matching import Matches
from search.engine.query import Query, Word
from search.engine.snapshot import Snapshot, saturated
from search.engine.terms import FIELD_SHIFT, ROW_SHIFT, Floats, Ints, ranges

TITLE_FOCUS = 3
SHORT_LIST = 50
ADJACENT = 0.15
NEAR = 0.3
WINDOW = 8
WHOLE_TITLE = 0.5
FEEDBACK = 1.0
FEEDBACK_FROM = 4  # words
FEEDBACK_FOCUS = 6
MOST_LIFT = 0.25
ENOUGH_OPENERS = 10


def best(keys: np.ndarray, ids: Ints, count: int) -> Ints:
    """The places of the highest keys, in order. Ties go to the higher id, so pages never overlap."""
    places = np.arange(len(keys))
    if len(keys) > count:
        places = (keys >= np.partition(keys, -count)[-count]).nonzero()[0]
    return places[np.lexsort((-ids[places], -keys[places]))[:count]]


def rank(snapshot: Snapshot, matches: Matches, count: int, openers: Mapping[int, int] | None = None) -> Ints:
    """The first `count` rows by relevance. `openers` counts, by id, who chose it after this query."""
    places = best(matches.scores, snapshot.ids[matches.rows], max(count, SHORT_LIST))
    rows = matches.rows[places]
    if len(rows) > 1 and matches.query.words:
        short, scores = rows[:SHORT_LIST], matches.scores[places[:SHORT_LIST]]
        scores = (
            scores + _proximity(snapshot, matches.query, short) + _whole_title(snapshot, matches.query, short)
        )
        if len(matches.query.counted) >= FEEDBACK_FROM:
            scores = scores + _feedback(snapshot, short, scores)
        if openers:
            people = np.array(
                [min(openers.get(id_, 0), ENOUGH_OPENERS) for id_ in snapshot.ids[short].tolist()]
            )
            scores = scores * (1 + MOST_LIFT * people / ENOUGH_OPENERS)
        rows[:SHORT_LIST] = short[np.argsort(-scores, kind="stable")]
    return rows[:count]


def within(occurrences: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The occurrences in the given rows, and for each the place of its row in `rows`."""
    firsts = rows << ROW_SHIFT
    starts = occurrences.searchsorted(firsts)
    sizes = occurrences.searchsorted(firsts + (1 << ROW_SHIFT)) - starts
    return occurrences[ranges(starts, sizes)], np.arange(len(rows)).repeat(sizes)


def _proximity(snapshot: Snapshot, query: Query, rows: Ints) -> Floats:
    """Scores each two neighbouring words like one more word: as typed, and within a window."""
    bonus = np.zeros(len(rows))
    words = [word for word in query.words if word.is_counted or not word.spelling]
    for pair in pairwise(words):
        rare, common = sorted(pair, key=lambda word: len(snapshot.occurrences(word.phrase)))
        found, owners = within(snapshot.occurrences(rare.phrase), rows)
        if not len(found) or rare.phrase == common.phrase:
            continue
        others = snapshot.occurrences(common.phrase)
        wanted = found + (common.place - rare.place)
        after = others.searchsorted(wanted)
        gap = np.minimum(
            abs(others.take(after, mode="clip") - wanted), abs(others.take(after - 1, mode="clip") - wanted)
        )
        weights = snapshot.unit_weights[found >> FIELD_SHIFT]
        idf = (_idf(snapshot, rare) + _idf(snapshot, common)) / 2
        for share, close in ((ADJACENT, gap == 0), (NEAR, gap < WINDOW)):
            bonus += share * idf * saturated(np.bincount(owners, weights * close, len(rows)))
    return bonus


def _whole_title(snapshot: Snapshot, query: Query, rows: Ints) -> Floats:
    """Someone who types a whole title wants that resource, even when they type more beside it."""
    shared, idf = np.zeros(len(rows)), np.zeros(len(rows))
    for word in query.words:
        if word.is_counted and len((postings := snapshot.postings(word.wordings)).titled):
            in_title = postings.titled.take(postings.titled.searchsorted(rows), mode="clip") == rows
            shared += in_title * sum(map(atom_size, word.atoms))
            idf += in_title * postings.idf
    covered = np.minimum(shared / snapshot.column("title_size")[rows].clip(min=1), 1)
    return WHOLE_TITLE * idf * covered**TITLE_FOCUS


def _feedback(snapshot: Snapshot, rows: Ints, scores: Floats) -> Floats:
    """Rocchio feedback: a row gains by the cosine of its keywords with those of the best rows."""
    keywords, counts = snapshot.take("keywords", rows), snapshot.take("keyword_counts", rows)
    weights = np.log1p(counts, dtype=np.float32) * snapshot.keyword_idf[keywords]
    weights /= np.linalg.norm(weights, axis=1, keepdims=True).clip(min=1e-9)
    trust = (scores / scores.max()) ** FEEDBACK_FOCUS
    centre = np.bincount(keywords.ravel(), (weights * (trust / trust.sum())[:, None]).ravel())
    return FEEDBACK * scores.max() * (weights * centre[keywords]).sum(axis=1)


def _idf(snapshot: Snapshot, word: Word) -> float:
    return snapshot.postings(word.wordings).idf
