"""The rules that turn scores into pages of ten that are worth coming back to."""

from collections import defaultdict

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from recommender.engine.blocks import top_k
from recommender.engine.content import Content
from recommender.engine.daily.visits import PAGE
from recommender.engine.data import NONE, Floats, Ints
from recommender.engine.sparse import row_numbers

MOST_OF_A_SUBJECT = 7  # on a page
NEAR_DUPLICATE = 0.9  # the cosine of two texts
FRESH_PLACE = 4
FADE = 1.0  # taken from a score, in log-odds, for each showing that was ignored
FADE_HALF_LIFE = 7.0  # days


def fading(days_ago: ArrayLike) -> Floats:
    """What a resource loses for having been shown, and ignored, that many days ago."""
    return FADE * np.exp2(-np.asarray(days_ago) / FADE_HALF_LIFE)


def arrange(content: Content, resources: Ints, scores: Floats, length: int) -> Ints:
    """Students × length, from each one's candidates, padded with NONE.

    What would repeat a text or overfill a subject waits for the next page, unless nothing else is left.
    """
    order = top_k(np.where(resources == NONE, -np.inf, scores), resources.shape[1])
    ranked = np.where(order == NONE, NONE, np.take_along_axis(resources, order, axis=1))
    twins = _twins(content, ranked[:, : length + 2 * PAGE])
    lists = np.full((len(ranked), length), NONE)
    for student, row in enumerate(ranked):
        row = row[row != NONE]
        places = _pages(content.subject[row].tolist(), twins[student], length)
        lists[student, : len(places)] = row[places]
    return lists


def expose(listed: Ints, fresh: int) -> Ints:
    """The list with a new upload in the middle of its first page, unless it stands higher already."""
    if fresh in listed[: FRESH_PLACE + 1] or len(listed) <= FRESH_PLACE:
        return listed
    return np.insert(listed[listed != fresh], FRESH_PLACE, fresh)[: len(listed)]


def _pages(subjects: list[int], twins: dict[int, set[int]], length: int) -> list[int]:
    waiting, listed = list(range(len(subjects))), list[int]()
    while waiting and len(listed) < length:
        page, taken = list[int](), defaultdict[int, int](int)
        for most, distinct in ((MOST_OF_A_SUBJECT, True), (PAGE, True), (PAGE, False)):
            for place in waiting:
                if len(page) == PAGE:
                    break
                full = subjects[place] != NONE and taken[subjects[place]] >= most
                if not (full or place in page or (distinct and not twins[place].isdisjoint(page))):
                    page.append(place)
                    taken[subjects[place]] += 1
        listed += page
        waiting = sorted(set(waiting).difference(page))
    return listed[:length]


def _twins(content: Content, ranked: Ints) -> list[dict[int, set[int]]]:
    """For each student and place, the places of that resource's near-duplicates."""
    students, places = np.nonzero(ranked != NONE)
    vectors = content.vectors(ranked[students, places])
    # Each student's terms get columns of their own, so that one product compares within all the lists.
    keys = students[row_numbers(vectors)] * vectors.shape[1] + vectors.indices
    used, columns = np.unique(keys, return_inverse=True)
    apart = csr_array((vectors.data, columns, vectors.indptr), (len(students), len(used)))
    cosines = (apart @ apart.T).tocoo()
    close = (cosines.data >= NEAR_DUPLICATE) & (cosines.row != cosines.col)
    twins: list[dict[int, set[int]]] = [defaultdict(set) for _ in ranked]
    for one, other in zip(cosines.row[close], cosines.col[close], strict=True):
        twins[students[one]][places[one]].add(places[other])
    return twins
