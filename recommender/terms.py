"""Texts as hashed term counts, for offline runs and the portal alike. It needs no Django."""

from collections import Counter
from collections.abc import Iterable
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

N_TERMS = 2**18
# The opening of a long text says what it is about, and the rest would only slow training.
MAX_CHARACTERS = 5_000


def resource_text(*, title: str, description: str, subject: str, tags: Iterable[str], body: str = "") -> str:
    """The title stands twice, since each of its words says more than one of the description."""
    return "\n".join([title, title, subject, *tags, description, body])


def count_terms(texts: Iterable[str]) -> csr_array:
    """One row a text: how often it has each term, in the column crc32(term) mod N_TERMS."""
    columns: list[int] = []
    counts: list[int] = []
    ends = [0]
    for text in texts:
        if text:
            # Imported here so that a run without text does not wait for the analyser.
            from search.analyser import content_words

            terms = Counter(content_words(text[:MAX_CHARACTERS]))
            columns += [crc32(term.encode()) % N_TERMS for term in terms]
            counts += terms.values()
        ends.append(len(columns))
    matrix = csr_array(
        (np.array(counts, np.float32), np.array(columns, np.int32), np.array(ends, np.int32)),
        shape=(len(ends) - 1, N_TERMS),
    )
    matrix.sum_duplicates()
    return matrix
