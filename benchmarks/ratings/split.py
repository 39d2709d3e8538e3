import random

import numpy as np

from recommender.engine.data import Bools


def random_fifth(size: int, seed: int) -> Bools:
    """Which ratings to hide. The papers and the peers split at random, so their figures need this split."""
    return np.isin(np.arange(size), random.Random(seed).sample(range(size), size // 5))
