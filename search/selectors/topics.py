"""What is needed to group a search's best hits into topics, and to name those. The grouping is above search."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from resources.models import Resource
from resources.selectors.cards import for_cards
from search.analyser import spelled_words
from search.selectors.results import Results

GROUPED = 48
LABEL_WORDS = 3


@dataclass(frozen=True)
class Sample:
    resources: list[Resource]
    keywords: np.ndarray  # resources × hashed words
    counts: np.ndarray
    asked: frozenset[str]  # terms of the query, which tell no topic from another

    def labels(self, topics: Sequence[Sequence[int]]) -> list[list[str]]:
        """For each list of places, the words of its titles and tags that most set it apart from the rest."""
        spellings: dict[str, str] = {}
        words = [self._words(resource, spellings) for resource in self.resources]
        everywhere = Counter(term for terms in words for term in terms)
        labels = []
        for places in topics:
            inside = Counter(term for place in places for term in words[place])
            label: list[str] = []
            for term in sorted(
                inside, key=lambda term: (-(inside[term] ** 2) / everywhere[term], -len(term))
            ):
                is_repeat = any(term in taken or taken in term for taken in label)
                if not is_repeat and (inside[term] > 1 or not label) and len(label) < LABEL_WORDS:
                    label.append(term)
            labels.append([spellings[term] for term in label])
        return labels

    def _words(self, resource: Resource, spellings: dict[str, str]) -> list[str]:
        found = {
            term: spelling
            for spelling, term in spelled_words(
                "\n".join([resource.title, *resource.tags, resource.summary[:120]])
            )
            if len(term) > 1 and not term.isdigit() and term not in self.asked
        }
        spellings.update(found | spellings)
        return list(found)


def sample_of(results: Results) -> Sample:
    snapshot, rows = results.scope.snapshot, results.rows(GROUPED)
    ids = snapshot.ids[rows].tolist()
    found = for_cards(Resource.objects.visible_to(results.scope.actor)).in_bulk(ids)
    rows = rows[[pk in found for pk in ids]]
    keywords, counts = (
        snapshot.take(name, rows) if found else np.zeros((0, 0), int)
        for name in ("keywords", "keyword_counts")
    )
    asked = frozenset(term for _, term in spelled_words(results.search.text))
    return Sample([found[pk] for pk in ids if pk in found], keywords, counts, asked)
