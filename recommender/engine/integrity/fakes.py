"""Generated accounts for the classifier: random, average, bandwagon and popular-filler fakes."""

import numpy as np

from recommender.engine.data import Dataset, Ints, Ratings
from recommender.engine.integrity.profiles import Accounts, Norms
from recommender.engine.sparse import matrix

POOLS = (1.0, 0.5, 0.2, 0.05)  # an account fills up at random from one of these top shares of the resources
BANDWAGON = 5


def generate(data: Dataset, norms: Norms, models: Ints, sizes: Ints, random: np.random.Generator) -> Accounts:
    """One for each real account in `models`, as large and rating as much, so that size tells nothing.

    Half rate around the mean of all ratings, and half around each resource's own. A fifth also give top marks
    to the best-known resources.
    """
    by_fame = np.argsort(-norms.people, kind="stable")[: np.count_nonzero(norms.people)]
    chosen, riding = [], []
    for size in sizes[models]:
        pool = min(max(int(random.choice(POOLS) * len(by_fame)), 2 * size), len(by_fame))
        famous = min(BANDWAGON, size // 2) if random.random() < 0.2 else 0
        filler = famous + random.choice(pool - famous, size - famous, replace=False)
        chosen.append(by_fame[np.concatenate([np.arange(famous), filler])])
        riding.append(np.arange(size) < famous)
    user, resource = np.repeat(np.arange(len(models)), sizes[models]), np.concatenate(chosen)
    rated_share = np.bincount(data.ratings.user, minlength=data.n_users)[models] / sizes[models]
    rated = random.random(len(user)) < rated_share[user]
    own_means = (norms.rating_sums + norms.mean) / (norms.raters + 1)
    scatter = np.std(data.ratings.value - own_means[data.ratings.resource]) if len(data.ratings) else 0
    informed = (random.random(len(models)) < 0.5)[user]
    values = random.normal(
        np.where(informed, own_means[resource], norms.mean), np.where(informed, scatter, norms.spread)
    )
    values[np.concatenate(riding)] = data.scale[1]
    steps = np.union1d(data.ratings.value, data.scale)
    values = steps[np.searchsorted((steps[1:] + steps[:-1]) / 2, values)]
    ratings = Ratings(user, resource, values, np.full(len(user), np.nan)).take(rated)
    return Accounts(matrix(1, user, resource, (len(models), data.n_resources)), ratings, real=False)
