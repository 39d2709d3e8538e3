"""The kinds of term in the index, and how one occurrence is packed into an integer.

An occurrence is `row << 28 | field << 26 | position`, so sorting occurrences sorts them by row, then by
place. The words of the text are terms as they stand; every other kind has a mark that no word starts with.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]

FIELD_SHIFT = 26
ROW_SHIFT = 28
PLACE = (1 << ROW_SHIFT) - 1


class Field(IntEnum):
    TITLE = 0
    LABELS = 1
    DESCRIPTION = 2
    FILE = 3


SYLLABLE = "'"  # the pinyin of a character in the title or a label
INITIAL = "`"  # the first letter of that, in the title
PREFIX = "^"  # how a word in the title starts
SPELLING = "~"  # a word as it was written, for corrections
KEY = "="  # an exact value to filter by, such as a tag

LONGEST_PREFIX = 10

# Terms with their offsets from the first. A single word is a phrase too.
Phrase = tuple[tuple[str, int], ...]


def in_a_row(terms: list[str]) -> Phrase:
    return tuple((term, offset) for offset, term in enumerate(terms))


def field_of(occurrences: Ints) -> Ints:
    return (occurrences >> FIELD_SHIFT) & 3


def run_starts(values: Ints) -> Ints:
    """Where each run of equal values starts."""
    changes = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes.nonzero()[0]


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The ranges start … start + size, end to end."""
    ends = sizes.cumsum()
    return np.arange(ends[-1] if len(ends) else 0) + (starts - ends + sizes).repeat(sizes)
