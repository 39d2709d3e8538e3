"""What a study group should take up together, from what its members would each like."""

from enum import StrEnum

import numpy as np

from recommender.engine.blocks import top_k
from recommender.engine.data import Bools, Floats, Ints, Students
from recommender.engine.model import Model, RatingModel
from recommender.engine.trust import TrustNetwork

FAVOURITES = 300
HALF_PLACE = 10


class Fusion(StrEnum):
    TRUST = "trust"
    EQUAL = "equal"
    NOBODY_DISLIKES = "nobody_dislikes"


def trust_weights(network: TrustNetwork, members: Students) -> Floats:
    return np.full(len(members), 1 / len(members))


def group_estimates(
    model: RatingModel,
    network: TrustNetwork,
    members: Students,
    resources: Ints,
    fusion: Fusion = Fusion.TRUST,
) -> Floats:
    """The rating that the group would give each resource."""
    places, columns = np.indices((len(members), len(resources))).reshape(2, -1)
    estimates = model.estimate(members, places, resources[columns]).reshape(len(members), len(resources))
    return _fuse(estimates, network, members, fusion)


def group_list(
    model: Model,
    network: TrustNetwork,
    members: Students,
    k: int,
    allowed: Bools,
    fusion: Fusion = Fusion.TRUST,
) -> Ints:
    """The k best of the allowed resources, padded with NONE."""
    fresh = allowed & (members.touched(model.n_resources).toarray() == 0)
    best = top_k(np.where(fresh, model.score(members, fresh), -np.inf), FAVOURITES)
    appeal = np.zeros((len(members), model.n_resources + 1))
    np.put_along_axis(appeal, best, HALF_PLACE / (HALF_PLACE + np.arange(FAVOURITES)), axis=1)
    return top_k(np.where(allowed, _fuse(appeal[:, :-1], network, members, fusion), -np.inf)[None], k)[0]


def _fuse(scores: Floats, network: TrustNetwork, members: Students, fusion: Fusion) -> Floats:
    match fusion:
        case Fusion.TRUST:
            return trust_weights(network, members) @ scores
        case Fusion.EQUAL:
            return scores.mean(axis=0)
        case Fusion.NOBODY_DISLIKES:
            return scores.min(axis=0)
