"""What is needed to group a search's best hits into topics, and to name those. The grouping is above search."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from resources.models import Resource
from search import analyser, chinese
from search.engine.documents import keyword_hash
from search.engine.terms import Floats, Ints
from search.selectors.results import Results
from search.selectors.scope import Scope
from search.stopwords import STOP_WORDS

GROUPED = 40
BACKGROUND = 400
NAME_WEIGHT = 2.0
LABEL_PARTS = 2
_CLAUSE = re.compile(r"[^:：,，()（）—–|/]+")

Name = tuple[str, ...]  # the terms of a subject, a tag, or one or two words of a title


@dataclass(frozen=True)
class Sample:
    resources: list[Resource]
    names: list[dict[Name, str]]  # of each resource, with their spellings
    idf: Floats  # by keyword hash
    # A sparse matrix of resources × words.
    places: Ints
    words: Ints
    weights: Floats

    def labels(self, topics: Sequence[Sequence[int]]) -> list[list[str]]:
        """For each list of places, the names that are commonest in it and rarest outside."""
        everywhere = Counter(name for names in self.names for name in names)
        spellings = {name: spelling for names in reversed(self.names) for name, spelling in names.items()}
        labels: list[list[Name]] = []
        for places in topics:
            inside = Counter(name for place in places for name in self.names[place])
            worth = {
                name: count**2 / everywhere[name] * self._telling(name) for name, count in inside.items()
            }
            label: list[Name] = []
            for name in sorted(worth, key=worth.__getitem__, reverse=True):
                is_new = not any(set(name) & set(part) for part in label) and not any(
                    name in other for other in labels
                )
                if is_new and len(label) < LABEL_PARTS and (inside[name] > 1 or len(places) < 3):
                    label.append(name)
            labels.append(label)
        return [[spellings[name] for name in label] for label in labels]

    def _telling(self, name: Name) -> float:
        """Two words make a better heading than one."""
        return max(float(self.idf[keyword_hash(term)]) for term in name) ** 0.5 * (
            1.4 if len(name) > 1 else 1
        )


def sample_of(results: Results) -> Sample | None:
    scope = results.scope
    if not (cards := scope.cards(results.rows(GROUPED))):
        return None
    resources, rows = list(cards.values()), np.array(list(cards))
    asked = set(analyser.content_words(results.search.text))
    names = [{name: text for name, text in _names(each) if not asked.issuperset(name)} for each in resources]

    # A resource's keywords say what is in it; the words of its names count once more, and for more.
    keywords, counts = (scope.snapshot.take(name, rows) for name in ("keywords", "keyword_counts"))
    named = {
        (place, keyword_hash(term)) for place, each in enumerate(names) for name in each for term in name
    }
    named_places, named_words = np.array(sorted(named), dtype=np.int64).reshape(-1, 2).T
    places = np.append(counts.nonzero()[0], named_places)
    hashes = np.append(keywords[counts > 0], named_words)
    frequency = np.append(np.log1p(counts[counts > 0], dtype=float), np.full(len(named), NAME_WEIGHT))
    # A word that is in one result joins none, and one that is in all of them parts none.
    words = np.unique(hashes, return_inverse=True)[1]
    holders = np.bincount(np.unique(words * GROUPED + places) // GROUPED)[words]
    idf = _visible_idf(scope)
    weights = frequency * idf[hashes] * (holders > 1) * (1 - holders / (len(resources) + 1))
    return Sample(resources, names, idf, places, words, weights)


def _visible_idf(scope: Scope) -> Floats:
    """From an even sample of what the person may see, so that nothing hidden shapes their topics."""
    rows = scope.allowed.nonzero()[0]
    rows = rows[:: max(1, len(rows) // BACKGROUND)]
    keywords, counts = (scope.snapshot.take(name, rows) for name in ("keywords", "keyword_counts"))
    return np.log((len(rows) + 3) / (np.bincount(keywords[counts > 0], minlength=1 << 16) + 2))


def _names(resource: Resource) -> Iterator[tuple[Name, str]]:
    for whole in (str(resource.subject or ""), *resource.tags):
        if terms := analyser.content_words(whole):
            yield tuple(terms), whole
    for clause in _CLAUSE.findall(resource.title):
        words = [(_term(word), word) for piece in analyser.pieces(clause) for word in _words(piece)]
        yield from (((term,), word) for term, word in words if term)
        for (first, one), (second, other) in pairwise(words):
            if first and second:
                yield (first, second), one + " " * (not analyser.is_chinese(other)) + other


def _words(piece: str) -> list[str]:
    return chinese.chinese_words(piece) if analyser.is_chinese(piece) else [piece]


def _term(word: str) -> str:
    """Nothing for a word that could not head a topic."""
    terms = [word] if analyser.is_chinese(word) else analyser.atoms(word)
    is_telling = len(terms) == 1 and len(word) > 1 and terms[0] not in STOP_WORDS and not word.isdigit()
    return terms[0] if is_telling else ""
