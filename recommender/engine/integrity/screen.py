"""Finding rings: accounts that push the same resources, and show signs that an honest class would not.

No account is discounted for its profile alone. Plenty of real people look odd, and one alone can move little.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from recommender.engine.data import Bools, Dataset, Floats, Ints
from recommender.engine.integrity import evidence
from recommender.engine.integrity.classifier import oddness
from recommender.engine.integrity.findings import DISCOUNTED_FROM, Evidence, Ring, Screening
from recommender.engine.integrity.marks import PUSHES, Acts, acts, target

SMALLEST_RING = 4
FAKE_SHARE = 0.05  # what is assumed of an account before its profile is seen
LONE_CEILING = 0.8 * DISCOUNTED_FROM


class Candidate(NamedTuple):
    acts: Acts
    marks: Ints
    signs: list[Evidence]

    def precedence(self) -> tuple[float, ...]:
        """The surest first. Among those to be discounted: ratings before views, then the most complete."""
        points, push = evidence.points(self.signs), self.marks[0] % len(PUSHES)
        return min(points, evidence.DISCOUNTED_FROM), -push, len(self.marks), len(self.acts), points


def screen(
    data: Dataset,
    *,
    confirmed: Collection[int] = (),
    cleared: Mapping[int, float] | None = None,
    seed: int = 0,
) -> Screening:
    """`confirmed` and `cleared` are users on whom moderators have decided. The classifier learns from them.

    The confirmed have a suspicion of 1, are in no ring, and are nobody's measure of what is usual. The cleared
    come with the time of the decision, and have 0 unless what they did after it is enough to discount them.
    """
    is_confirmed, cleared_at = (
        np.isin(np.arange(data.n_users), list(confirmed)),
        np.full(data.n_users, np.nan),
    )
    if cleared:
        cleared_at[list(cleared)] = list(cleared.values())
    is_cleared = ~np.isnan(cleared_at)
    odds = oddness(data, data.touched(), is_confirmed, is_cleared, seed)
    suspicion = LONE_CEILING * expit(odds + logit(FAKE_SHARE))
    suspicion[is_cleared], suspicion[is_confirmed] = 0, 1
    rings = _rings(data.without(is_confirmed), odds, cleared_at)
    for ring in rings:
        suspicion[list(ring.members)] = ring.suspicion
    return Screening(suspicion, tuple(rings))


def _rings(data: Dataset, odds: Floats, cleared_at: Floats) -> list[Ring]:
    if not (touched := data.touched()).nnz:
        return []
    every, is_cleared = acts(data), ~np.isnan(cleared_at)
    every = every.take(~is_cleared[every.user] | (every.time > cleared_at[every.user]))
    examiner = evidence.Examiner(data, touched, every, odds)
    found = [
        Candidate(part, *examiner.examine(part))
        for mark in examiner.leads(SMALLEST_RING)
        for part in _subsets(every.on(mark), examiner)
    ]
    taken, rings = np.zeros(data.n_users, bool), []
    for candidate in sorted(found, key=Candidate.precedence, reverse=True):
        users, is_weak = candidate.acts.user, evidence.points(candidate.signs) < evidence.DISCOUNTED_FROM
        rest = candidate.acts.take(~(taken[users] | (is_weak & is_cleared[users])))
        if len(rest) < SMALLEST_RING:
            continue
        # Those left over from a ring already found must answer only for themselves.
        marks, signs = candidate[1:] if len(rest) == len(candidate.acts) else examiner.examine(rest)
        members, points = rest.user, evidence.points(signs)
        if points >= evidence.QUEUED_FROM:
            taken[members] = True
            times = np.concatenate([on.time[np.isin(on.user, members)] for on in map(every.on, marks)])
            ring = Ring(
                members=tuple(members.tolist()),
                targets=tuple(map(target, marks)),
                evidence=tuple(signs),
                suspicion=float(expit((points - evidence.DISCOUNTED_FROM) / 2)),
                start=float(np.fmin.reduce(times)),
                end=float(np.fmax.reduce(times)),
            )
            rings.append(ring)
    return sorted(rings, key=lambda ring: -ring.suspicion)


def _subsets(crowd: Acts, examiner: evidence.Examiner) -> Iterator[Acts]:
    """The parts of a mark's crowd that might be a ring, so that honest people in it are not swept up."""
    parts = [crowd.unopened, crowd.repeated, crowd.new, _likely_fakes(examiner.oddness[crowd.user])]
    parts += [examiner.odd[crowd.user], examiner.sizes[crowd.user] <= 1 + evidence.THROWAWAY_UP_TO]
    if len(partners := examiner.partners(crowd)):
        shared = examiner.held[crowd.user][:, partners].sum(axis=1)
        in_step = shared >= 0.75 * np.median(shared[shared > 0])
        parts = [part & in_step for part in parts] + [in_step]
    distinct = {part.tobytes(): part for part in parts if part.sum() >= SMALLEST_RING}
    return (crowd.take(part) for part in distinct.values())


def _likely_fakes(odds: Floats) -> Bools:
    """Judge each profile given the crowd's share of fakes, found by expectation-maximisation."""
    share = 0.5
    for _ in range(10):
        chances = expit(odds + logit(share))
        share = (chances.sum() + FAKE_SHARE) / (len(odds) + 1)
    return chances > 0.5
