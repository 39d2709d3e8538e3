"""Orders matches. BM25F picks a short list, on which costlier evidence can only add to a score."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from search.engine.documents import atom_size
from search.engine.matching import Matches
from search.engine.snapshot import Snapshot, saturated
from search.engine.terms import FIELD_SHIFT, ROW_SHIFT, Floats, Ints, ranges

TITLE_FOCUS = 3
SHORT_LIST = 30
ADJACENT = 0.15
NEAR = 0.3
WINDOW = 8
WHOLE_TITLE = 0.5
FEEDBACK = 1.0
FEEDBACK_FROM = 4  # words
FEEDBACK_FOCUS = 6
MOST_LIFT = 0.25
ENOUGH_OPENERS = 10
_WORD_SHIFT = 55


def best(keys: np.ndarray, rows: Ints, ids: Ints, count: int) -> Ints:
    """The places of the highest keys, in order. Ties go to the higher id, so pages never overlap."""
    if len(keys) <= count:
        return np.lexsort((-ids[rows], -keys))
    places = (keys >= np.partition(keys, -count)[-count]).nonzero()[0]
    return places[np.lexsort((-ids[rows[places]], -keys[places]))[:count]]


def rank(snapshot: Snapshot, matches: Matches, count: int, openers: Mapping[int, int] | None = None) -> Ints:
    """The first `count` rows by relevance. `openers` counts, by id, who chose it after this query."""
    places = best(matches.scores, matches.rows, snapshot.ids, max(count, SHORT_LIST))
    rows = matches.rows[places]
    if len(rows) > 1 and matches.query.words:
        top = np.sort(places[:SHORT_LIST])
        short, scores = matches.rows[top], matches.scores[top]
        scores = scores + _proximity(snapshot, matches, short) + _whole_title(snapshot, matches, short)
        if len(matches.words) >= FEEDBACK_FROM:
            scores = scores + _feedback(snapshot, short, scores)
        if openers:
            people = np.array(
                [min(openers.get(id_, 0), ENOUGH_OPENERS) for id_ in snapshot.ids[short].tolist()]
            )
            scores = scores * (1 + MOST_LIFT * people / ENOUGH_OPENERS)
        rows[:SHORT_LIST] = short[np.lexsort((-snapshot.ids[short], -scores))]
    return rows[:count]


def within(lists: list[Ints], rows: Ints) -> tuple[Ints, Ints]:
    """Of each list of occurrences, those in the given rows. And for each: its list × rows + its row's place."""
    edges = np.add.outer(rows << ROW_SHIFT, (0, 1 << ROW_SHIFT))
    bounds = np.concatenate([occurrences.searchsorted(edges) for occurrences in lists])
    sizes = bounds[:, 1] - bounds[:, 0]
    places = ranges(bounds[:, 0], sizes)
    ends = [0, *sizes.cumsum()[len(rows) - 1 :: len(rows)].tolist()]
    found = [each.take(places[a:b]) for each, (a, b) in zip(lists, pairwise(ends), strict=True)]
    return np.concatenate(found), np.arange(len(sizes)).repeat(sizes)


def _proximity(snapshot: Snapshot, matches: Matches, rows: Ints) -> Floats:
    """Scores each two neighbouring words like one more word: as typed, and within a window. Rows ascend."""
    words = [word for word in matches.query.words if word.is_counted or not word.spelling]
    if len(words) < 2:
        return np.zeros(len(rows))
    found, owners = within([snapshot.occurrences(word.phrase) for word in words], rows)
    # With its word's number above each occurrence, one search finds the next word for all of them.
    numbers = owners // len(rows)
    keys = numbers << _WORD_SHIFT | found
    steps = [(1 << _WORD_SHIFT) + second.place - first.place for first, second in pairwise(words)]
    wanted = keys + np.array([*steps, 1 << _WORD_SHIFT]).take(numbers)
    after = keys.searchsorted(wanted)
    gap = np.minimum(
        abs(keys.take(after, mode="clip") - wanted), abs(keys.take(after - 1, mode="clip") - wanted)
    )
    near = (gap < WINDOW).nonzero()[0]
    owners, weights = owners[near], snapshot.unit_weights.take(found[near] >> FIELD_SHIFT)
    size = (len(words) - 1) * len(rows)
    scores = NEAR * saturated(np.bincount(owners, weights, size))
    scores += ADJACENT * saturated(np.bincount(owners, weights * (gap[near] == 0), size))
    idfs = [matches.words[word.phrase].idf if word.is_counted else 0.0 for word in words]
    return np.array([(a + b) / 2 for a, b in pairwise(idfs)]) @ scores.reshape(-1, len(rows))


def _whole_title(snapshot: Snapshot, matches: Matches, rows: Ints) -> Floats:
    """Someone who types a whole title wants that resource, even when they type more beside it."""
    shared, idf = np.zeros(len(rows)), np.zeros(len(rows))
    for weighed in matches.words.values():
        if len(titled := weighed.postings.titled):
            in_title = titled.take(titled.searchsorted(rows), mode="clip") == rows
            shared += in_title * sum(map(atom_size, weighed.word.atoms))
            idf += in_title * weighed.idf
    covered = np.minimum(shared / snapshot.column("title_size")[rows].clip(min=1), 1)
    return WHOLE_TITLE * idf * covered**TITLE_FOCUS


def _feedback(snapshot: Snapshot, rows: Ints, scores: Floats) -> Floats:
    """Rocchio feedback: a row gains by the cosine of its keywords with those of the best rows."""
    keywords, counts = snapshot.take("keywords", rows), snapshot.take("keyword_counts", rows)
    weights = np.log1p(counts, dtype=np.float32) * snapshot.keyword_idf.take(keywords)
    weights /= np.sqrt((weights * weights).sum(axis=1, keepdims=True) + 1e-9)
    trust = (scores / scores.max()) ** FEEDBACK_FOCUS
    centre = np.zeros(1 << 16, dtype=np.float32)
    np.add.at(centre, keywords.ravel(), (weights * (trust / trust.sum()).astype(np.float32)[:, None]).ravel())
    return FEEDBACK * scores.max() * (weights * centre.take(keywords)).sum(axis=1)
