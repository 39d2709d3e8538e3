"""Search results grouped by rough k-means. It joins `search` to the engine, so it lives above both."""

from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _
from scipy.sparse import csr_array

from recommender.engine.rough_kmeans import rough_kmeans
from recommender.engine.sparse import matrix, unit_rows
from resources.models import Resource
from search.selectors.results import Results
from search.selectors.topics import Sample, sample_of

MOST_TOPICS = 6
MARGIN = 0.15


@dataclass(frozen=True)
class Member:
    resource: Resource
    also_under: list[str]


@dataclass(frozen=True)
class Topic:
    label: str
    members: list[Member]


def topics_of(results: Results) -> list[Topic]:
    """The topic of the best result comes first. A result on a boundary is in each topic that it touches."""
    sample = sample_of(results)
    if sample is None:
        return []
    groups = _groups(sample)
    labels = [" · ".join(words) or _("Other results") for words in sample.labels(groups)]
    labelled = list(zip(labels, groups, strict=True))

    def member(place: int, group: list[int]) -> Member:
        others = [label for label, other in labelled if other is not group and place in other]
        return Member(sample.resources[place], others)

    return [Topic(label, [member(place, group) for place in group]) for label, group in labelled]


def _groups(sample: Sample) -> list[list[int]]:
    """Places in the sample. Results that share no word with any other come last, together."""
    size = len(sample.resources)
    k = min(MOST_TOPICS, round(size**0.5))
    texts = unit_rows(
        matrix(sample.weights, sample.places, sample.words, (size, int(sample.words.max(initial=0)) + 1))
    )
    # So few texts share so few words that each is near only to itself. Their main directions bring out the likeness.
    strengths, directions = np.linalg.eigh((texts @ texts.T).toarray())
    points = (directions * np.sqrt(strengths.clip(min=0)))[:, -(k + 1) :].round(4)
    upper = rough_kmeans(csr_array(points), k, margin=MARGIN).upper
    groups = sorted(column.nonzero()[0].tolist() for column in upper.T)
    for group in sorted(groups, key=len):
        # Two centres can settle on the same results, which would show one topic twice.
        if set(group) <= {place for other in groups if other is not group for place in other}:
            groups = [other for other in groups if other is not group]
    apart = np.flatnonzero(upper.sum(axis=1) == 0).tolist()
    return [*groups, apart] if apart else groups
