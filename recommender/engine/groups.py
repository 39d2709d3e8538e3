"""What a study group should take up together, from what its members would each like."""

from enum import StrEnum

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from recommender.engine.blocks import best_allowed, top_k
from recommender.engine.data import NONE, Bools, Floats, Ints, Students
from recommender.engine.model import Model, RatingModel
from recommender.engine.sparse import entries, row_numbers, unit_rows, with_values
from recommender.engine.trust import TrustNetwork
from recommender.engine.trust_mf import TrustMF

FAVOURITES = 100
TEMPERATURE = 0.5
SILENT_VOTES = 2  # so that one trusted person's likes count for less than the member's own favourites
ALREADY_KNOWN = 0.1  # what is left of a resource's appeal for each member who has touched it
CROWD = 5  # in a smaller group, a member could tell from what sinks what another has opened
MODERATION = 0.15  # a verdict reached together lies this much nearer the mean of all ratings


class Fusion(StrEnum):
    TRUST = "trust"
    EQUAL = "equal"
    NOBODY_DISLIKES = "nobody_dislikes"


def trust_weights(network: TrustNetwork, members: Students, *, favour_trusting: bool = False) -> Floats:
    """The softmax over members l of L̄·R_l, how far the others trust l. Declared links stand as they are.

    With `favour_trusting`, of L_l·R̄, how far l trusts the others. The portal does not use that, since anyone
    could then gain weight by trusting everybody. A member without links gets an equal share, 1/n.
    """
    size, known = len(members), members.row != NONE
    declared, trusted = network.declared(members), network.trusted[members.row[known]]
    stated, completed = np.zeros((2, size, size))
    stated[:, known] = declared[:, members.row[known]].toarray()
    completed[:, known] = network.trusting_now(members) @ trusted.T
    among = np.where(stated > 0, stated, completed) * (1 - np.eye(size))
    linked = (np.diff(declared.indptr) > 0) | stated.any(axis=0)
    linked[known] |= trusted.any(axis=1)
    weights = np.full(size, 1 / size)
    if linked.any():
        standing = among.sum(axis=1 if favour_trusting else 0) / max(size - 1, 1)
        weights[linked] = softmax(standing[linked]) * linked.mean()
    return weights


def group_estimates(
    model: RatingModel, trust: TrustMF, members: Students, resources: Ints, fusion: Fusion = Fusion.TRUST
) -> Floats:
    """The rating that a group of one or more would give each resource."""
    places, columns = np.indices((len(members), len(resources))).reshape(2, -1)
    estimates = model.estimate(members, places, resources[columns]).reshape(len(members), len(resources))
    if fusion == Fusion.NOBODY_DISLIKES or len(members) == 1:
        return estimates.min(axis=0)
    weights = _weights(trust.network, members, fusion)
    return (1 - MODERATION) * (weights @ estimates) + MODERATION * trust.factors.mean


def group_list(
    model: Model, trust: TrustMF, members: Students, k: int, allowed: Bools, fusion: Fusion = Fusion.TRUST
) -> Ints:
    """The k best allowed resources for a group of one or more, padded with NONE.

    A member's appeal is the softmax of the scores of their favourites, so that one who knows what they want
    counts for more than one of whom little is known. NOBODY_DISLIKES orders by the worst place that any
    member gives. What all members have touched is never listed.
    """
    touched, fresh = members.touched(model.n_resources), np.tile(allowed, (len(members), 1))
    fresh[touched.nonzero()] = False
    scores = model.score(members, fresh)
    best = best_allowed(scores, fresh, max(FAVOURITES, k))
    heard = _hearsay(trust, members) if fusion == Fusion.TRUST else csr_array(touched.shape)
    heard.data *= fresh[row_numbers(heard), heard.indices]
    candidates = np.union1d(best[best != NONE], heard.indices[heard.data > 0])
    everyone = np.arange(len(members))[:, None]
    appeal = entries(heard, everyone, candidates).astype(float)
    for row, padded, own in zip(appeal, best, scores, strict=True):
        if len(favourites := padded[padded != NONE]):
            row[np.searchsorted(candidates, favourites)] += softmax(
                own[favourites].astype(float) / TEMPERATURE
            )
    merit = _weights(trust.network, members, fusion) @ appeal
    if len(members) >= CROWD:
        merit *= ALREADY_KNOWN ** entries(touched, everyone, candidates).sum(axis=0, dtype=float)
    if fusion == Fusion.NOBODY_DISLIKES:
        liking = np.where(fresh[:, candidates], scores[:, candidates], -np.inf)
        merit -= np.max([np.searchsorted(np.sort(-own), -own) for own in liking], axis=0)
    return np.append(candidates, [NONE])[top_k(merit[None], k)[0]]


def _weights(network: TrustNetwork, members: Students, fusion: Fusion) -> Floats:
    return (
        trust_weights(network, members) if fusion == Fusion.TRUST else np.full(len(members), 1 / len(members))
    )


def _hearsay(trust: TrustMF, members: Students) -> csr_array:
    """What those whom each member trusts have liked. Each of them has one vote, shared among their likes."""
    declared = trust.network.declared(members)
    trusted = np.unique(declared.indices)
    declared, likes = declared[:, trusted], unit_rows(trust.likes[trusted], 1)
    votes = declared @ likes
    return with_values(votes, votes.data / (declared @ likes.sum(axis=1) + SILENT_VOTES)[row_numbers(votes)])
