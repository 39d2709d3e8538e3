"""Texts as hashed term counts, for offline runs and the portal alike. It needs no Django."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Self
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.engine.data import Ints

N_TERMS = 2**18
# The opening of a long text says what it is about, and the rest would only slow training.
MAX_CHARACTERS = 5_000


def resource_text(*, title: str, description: str, subject: str, tags: Iterable[str], body: str = "") -> str:
    """The title stands twice, since each of its words says more than one of the description."""
    return "\n".join([title, title, subject, *tags, description, body])


@dataclass(frozen=True)
class Analysed:
    """The terms of some resources, with a digest of each text, by which a later run can tell what has changed."""

    ids: Ints
    digests: Ints
    terms: csr_array

    @classmethod
    def of(cls, ids: Ints, texts: Iterable[str], earlier: Self | None) -> Self:
        from search.analyser import VERSION

        texts = [text[:MAX_CHARACTERS] for text in texts]
        hashed = (blake2b(f"{VERSION} {text}".encode(errors="replace"), digest_size=8) for text in texts)
        digests = np.frombuffer(b"".join(each.digest() for each in hashed), np.int64)
        rows = {digest: row for row, digest in enumerate(earlier.digests.tolist())} if earlier else {}
        known = earlier.terms if earlier else count_terms([])
        new = {
            digest: text for digest, text in zip(digests.tolist(), texts, strict=True) if digest not in rows
        }
        rows |= {digest: row for row, digest in enumerate(new, known.shape[0])}
        terms = vstack([known, count_terms(new.values())], format="csr")
        return cls(ids, digests, terms[np.array([rows[digest] for digest in digests.tolist()], int)])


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
