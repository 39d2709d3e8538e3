"""Narrows matches by the chosen facets, and counts what each other choice would give."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import reduce

import numpy as np

from search.engine.matching import Matches
from search.engine.snapshot import Snapshot
from search.engine.terms import Ints, Mask

COURSE = "course"  # the one facet in which a row may have several values


def narrow(
    snapshot: Snapshot, matches: Matches, chosen: Mapping[str, Collection[int]]
) -> tuple[Matches, dict[str, Ints]]:
    """`chosen` names every facet, with no values where nothing is chosen. Counts are indexed by value.

    Values of one facet are alternatives, so its counts leave its own choice out.
    """
    rows = matches.rows
    passes = {name: _passes(snapshot, rows, name, list(values)) for name, values in chosen.items() if values}
    counts = {}
    for name in chosen:
        others = [passed for other, passed in passes.items() if other != name]
        counts[name] = _count(snapshot, rows[reduce(np.logical_and, others)] if others else rows, name)
    if passes:
        kept = reduce(np.logical_and, passes.values())
        matches = replace(matches, rows=rows[kept], scores=matches.scores[kept])
    return matches, counts


def _passes(snapshot: Snapshot, rows: Ints, name: str, values: list[int]) -> Mask:
    if name == COURSE:
        members, courses = snapshot.courses
        return snapshot.mask(members[np.isin(courses, values)])[rows]
    return np.isin(snapshot.column(name).take(rows), values)


def _count(snapshot: Snapshot, rows: Ints, name: str) -> Ints:
    if name == COURSE:
        members, courses = snapshot.courses
        return np.bincount(courses.compress(snapshot.mask(rows).take(members)))
    return np.bincount(snapshot.column(name).take(rows))
