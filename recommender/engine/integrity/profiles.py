"""Features of an account's choices and ratings, each measured against everyone but that account."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.blocks import blocks, narrow
from recommender.engine.data import NONE, Dataset, Floats, Ints, Ratings
from recommender.engine.neighbours import averages, deviations, similarities
from recommender.engine.sparse import row_numbers, unit_rows, with_values

POPULAR_SHARE = 0.2  # h
MOST_COMPARED = 1500
NEAREST = 3


@dataclass(frozen=True)
class Accounts:
    touched: csr_array
    ratings: Ratings
    real: bool  # real accounts are the data's users, in order; the others are generated


@dataclass(frozen=True)
class Norms:
    """What accounts on this portal are like."""

    people: Floats  # for each resource
    popular: Floats  # 1 for the top share h of the resources in use
    raters: Floats
    rating_sums: Floats
    mean: float
    spread: float
    place: Ints  # each user's column in the two samples below, or NONE
    choices: csr_array  # resources × sampled users
    tastes: csr_array

    @classmethod
    def of(cls, data: Dataset, touched: csr_array, random: np.random.Generator) -> Self:
        ratings, people = data.ratings, touched.sum(axis=0)
        popular = people >= np.quantile(people[people > 0], 1 - POPULAR_SHARE)
        sample = random.permutation(np.flatnonzero(np.diff(touched.indptr)))[:MOST_COMPARED]
        place = np.full(data.n_users, NONE)
        place[sample] = np.arange(len(sample))
        return cls(
            people,
            popular.astype(np.float32),
            np.bincount(ratings.resource, minlength=data.n_resources).astype(float),
            np.bincount(ratings.resource, ratings.value, data.n_resources).astype(float),
            float(ratings.value.mean()) if len(ratings) else 0.0,
            float(ratings.value.std() if len(ratings) else 0) or 1.0,
            place,
            narrow(_choices(touched[sample], people).T.tocsr()),
            narrow(unit_rows(deviations(ratings, touched.shape))[sample].T.tocsr()),
        )


def features(accounts: Accounts, norms: Norms) -> Floats:
    """Accounts × features: size, DDRN, how usual and coherent the choices are, ASN and rating habits."""
    touched, size = accounts.touched, accounts.touched.shape[0]
    owner, counts = row_numbers(touched), np.diff(touched.indptr)
    fame = np.log1p(norms.people[touched.indices] - accounts.real)
    usual = averages(owner, fame, size)
    own = norms.place if accounts.real else np.full(size, NONE)
    choices, nearest = _choices(touched, norms.people), np.zeros(size)
    for block in blocks(size, norms.choices.shape[1]):
        cosines = similarities(choices[block], norms.choices, own[block])
        for _ in range(NEAREST):
            best = np.arange(len(block)), cosines.argmax(axis=1)
            nearest[block] += cosines[best] / NEAREST
            cosines[best] = 0
    columns = [
        np.log1p(counts),
        np.log1p(ddrn(touched, norms.popular)),
        usual,
        np.sqrt(averages(owner, (fame - usual[owner]) ** 2, size)),
        np.log(nearest + 0.02),
    ]
    if norms.raters.any():
        tastes = unit_rows(deviations(accounts.ratings, touched.shape))
        columns += [asn(tastes, norms.tastes, own), *_rating_habits(accounts, norms)]
    return np.column_stack(columns)


def ddrn(touched: csr_array, popular: Floats) -> Floats:
    """|n_popular − n_other| / n_other, where an n_other of 0 counts as 1."""
    n_popular = touched @ popular
    n_other = np.diff(touched.indptr) - n_popular
    return np.abs(n_popular - n_other) / np.maximum(n_other, 1)


def asn(tastes: csr_array, others: csr_array, own: Ints) -> Floats:
    """The mean of each account's positive similarities."""
    means = np.zeros(tastes.shape[0])
    for block in blocks(len(means), others.shape[1]):
        positive = np.maximum(similarities(tastes[block], others, own[block]), 0)
        means[block] = positive.sum(axis=1) / np.maximum((positive > 0).sum(axis=1), 1)
    return means


def _choices(touched: csr_array, people: Floats) -> csr_array:
    """Unit rows in which a rare resource says more than a common one."""
    return unit_rows(with_values(touched, (people[touched.indices] + 5) ** -0.25))


def _rating_habits(accounts: Accounts, norms: Norms) -> list[Floats]:
    """Leniency, scatter around the resources' means, and how closely the ratings follow those means."""
    ratings, size = accounts.ratings, accounts.touched.shape[0]
    given = (ratings.value - norms.mean) / norms.spread
    sums = (norms.rating_sums - norms.mean * norms.raters)[ratings.resource] / norms.spread
    expected = (sums - accounts.real * given) / (norms.raters[ratings.resource] - accounts.real + 2)
    gaps = given - expected
    leniency = averages(ratings.user, gaps, size, 0, 1)
    scatter = averages(ratings.user, (gaps - leniency[ratings.user]) ** 2, size, 0.7, 2)
    following = averages(ratings.user, given * expected, size, 0.1, 2) / averages(
        ratings.user, expected**2, size, 0.1, 2
    )
    return [leniency, np.log(scatter), following]
