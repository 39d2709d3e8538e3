"""Lists for any number of students."""

import numpy as np

from recommender.engine.blocks import blocks
from recommender.engine.data import NONE, Bools, Ints, Students
from recommender.engine.model import Model


def recommend(model: Model, students: Students, k: int, allowed: Bools | None = None) -> Ints:
    """Students × k: the best resources that they have not touched, padded with NONE.

    `allowed` is one mask over resources for the whole batch, or one for each student.
    """
    best = np.full((len(students), k), NONE)
    masks = np.broadcast_to(True if allowed is None else allowed, (len(students), model.n_resources))
    for places in blocks(len(students), model.n_resources):
        batch, candidates = students.take(places), masks[places]
        candidates[batch.touched(model.n_resources).nonzero()] = False
        best[places] = model.rank(batch, k, candidates)
    return best
