"""The rough clusters of students, in figures that name nobody."""

import numpy as np

from recommender.engine.data import Dataset
from recommender.engine.rough_cf import RoughCF
from recommender.engine.sparse import matrix, unit_rows

TYPICAL_SUBJECTS = 3
LARGEST_OVERLAPS = 3


def describe_clusters(model: RoughCF, data: Dataset) -> list[dict]:
    """Largest first, numbered from 1. A subject's share is its mean share of the members' histories."""
    order = np.argsort(-model.clusters.upper.sum(axis=0), kind="stable")
    upper, sure = model.clusters.upper[:, order].astype(np.float32), model.clusters.lower.sum(axis=0)[order]
    subject = data.catalogue.subject
    subjects = matrix(1, np.arange(len(subject)), subject, (len(subject), subject.max(initial=0) + 1))
    both = (upper.T @ upper).astype(int)
    sizes = both.diagonal().copy()
    np.fill_diagonal(both, 0)
    shares = upper.T @ (unit_rows(data.touched(), 1) @ subjects) / sizes[:, None]
    return [
        {
            "number": n + 1,
            "sure": int(sure[n]),
            "boundary": int(sizes[n] - sure[n]),
            "overlaps": [(other + 1, count) for other, count in _largest(both[n], LARGEST_OVERLAPS)],
            "subjects": _largest(shares[n], TYPICAL_SUBJECTS),
        }
        for n in range(len(order))
    ]


def _largest(values: np.ndarray, k: int) -> list[tuple[int, float]]:
    return [(int(n), values[n].item()) for n in np.argsort(-values, kind="stable")[:k] if values[n] > 0]
