"""The signal of students on the same path."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.daily.moment import Features, Moment, Reading, Signal, at, strength, where
from recommender.engine.data import Floats, Ints
from recommender.engine.histories import Histories
from recommender.engine.model import Cause
from recommender.engine.sparse import entries, row_maxima, row_numbers, strongest, unit_rows, with_values

PEERS = 100
LONGEST = 100  # of a history, only so many recent resources are compared
UNIT = 0.003


@dataclass(frozen=True)
class Peers(Signal):
    """The weighted share of the nearest students who opened a resource.

    It is read three ways: over all they opened; over what the very closest opened after the last resource in
    common; and over what came next for those who reached that resource by the same path.
    """

    rarity: Floats
    vectors: csr_array  # resources × users
    places: csr_array  # users × resources: where each stands in the user's history, from 1

    @classmethod
    def of(cls, histories: Histories, n_resources: int) -> Self:
        people = np.bincount(histories.resource, minlength=n_resources)
        rarity = np.sqrt(np.log1p(histories.n_students / (people + 1))).astype(np.float32)
        places = histories.matrix((histories.place + 1) * (histories.back < LONGEST), n_resources)
        return cls(rarity, unit_rows(with_values(places, rarity[places.indices])).T.tocsr(), places)

    def read(self, moment: Moment) -> Reading:
        scores, closest = self._scores(moment)

        def describe(candidates: Ints) -> Features:
            features = {"closest": closest}
            for name, values in scores.items():
                features |= strength(name, at(values, candidates), UNIT)
            return features

        return Reading(
            describe,
            lambda places, resources: where(at(scores["all"], resources, places) > 0, Cause.NEIGHBOURS),
            ((0.4, scores["all"]), (0.4, scores["path"])),
        )

    def _scores(self, moment: Moment) -> tuple[dict[str, csr_array], Floats]:
        recent = moment.weights("long", len(self.rarity))
        cosines = unit_rows(with_values(recent, recent.data * self.rarity[recent.indices])) @ self.vectors
        cosines.data[cosines.indices == moment.students.row[row_numbers(cosines)]] = 0
        nearest = strongest(cosines, PEERS)
        theirs = self.places[nearest.indices]
        peer = row_numbers(theirs)
        student = row_numbers(nearest)[peer]
        # Each peer's place of the resource in common that the student touched last.
        recency = entries(recent, student, theirs.indices)
        latest = np.maximum.reduceat(recency, theirs.indptr[:-1])
        anchor = np.maximum.reduceat(theirs.data * (recency == latest[peer]), theirs.indptr[:-1])
        ahead = theirs.data - anchor[peer]
        led = np.add.reduceat(recency * (ahead <= 0) * 0.8 ** np.abs(ahead), theirs.indptr[:-1])
        after = (ahead > 0) / np.maximum(ahead, 1)
        votes = {
            "all": (nearest.data**4, np.ones_like(after)),
            "close": (nearest.data**16, np.sqrt(after)),
            "path": ((nearest.data * led) ** 3, after**2),
        }
        # One column for each pair of a student and a peer, as `theirs` has a row for each.
        pairs, scores = (np.arange(nearest.nnz, dtype=np.int32), nearest.indptr), {}
        for name, (say, weight) in votes.items():
            shares = unit_rows(with_values(nearest, say), 1).data
            scores[name] = csr_array((shares, *pairs), (nearest.shape[0], nearest.nnz)) @ with_values(
                theirs, weight
            )
        return scores, row_maxima(nearest, nearest.data)[:, None]
