"""The signs that a set of accounts is a ring, and how much each weighs."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import bdtrc, ndtr

from recommender.engine.data import DAY, Bools, Dataset, Floats, Ints
from recommender.engine.integrity.findings import Evidence, Push, Sign
from recommender.engine.integrity.marks import EXTREME, PUSHES, Acts, target
from recommender.engine.neighbours import averages
from recommender.engine.sparse import matrix

WRONGDOING = {Sign.REPEATS: 3.0, Sign.ODD_PROFILES: 2.5, Sign.UNOPENED: 2.5, Sign.DISAGREEMENT: 2.0}
TOGETHERNESS = {Sign.SEVERAL_TARGETS: 2.0, Sign.THROWAWAY: 1.5, Sign.NEW_ACCOUNTS: 0.5, Sign.BURST: 0.5}
QUEUED_FROM = 3.0  # also the most that togetherness can add up to, since a class acts together too
DISCOUNTED_FROM = 3.5

CHANCE = 1e-5
MOST_PARTNERS = 19
LEAST_OVERLAP = 0.4  # Jaccard, between the crowds of two marks
LEAST_LIFT = 3
LEAST_GAP = 1 / 3  # of the scale's range, between the ring and the others
ODDEST = 0.12
ODD_FROM = (-2, 1)  # in log-odds: the least and the most that the bar for the oddest can be
FEWEST_OTHER_RATERS = 3
LEAST_ODDS_RATIO = 6
LEAST_MOVE = 0.06  # of the scale's range
KINDRED_FROM = 3.0
THROWAWAY_UP_TO = 1  # resources beside the targets
BURST = 7 * DAY


def points(evidence: list[Evidence]) -> float:
    together = sum(TOGETHERNESS.get(item.sign, 0) for item in evidence)
    return sum(WRONGDOING.get(item.sign, 0) for item in evidence) + min(together, QUEUED_FROM)


def beyond_chance(count: Ints | int, total: Ints | int, usual: Floats | float) -> Bools:
    """Whether so many of the total would show a trait that has this usual share less often than CHANCE."""
    return bdtrc(np.maximum(count, 1) - 1, np.maximum(total, 1), np.clip(usual, 1e-3, 1)) < CHANCE


def stands_out(count: int, total: int, usual: Floats | float) -> bool:
    """Whether a trait marks most of a ring, and far more of it than is usual."""
    far_more = count * (1 - usual) >= LEAST_ODDS_RATIO * usual * (total - count)
    return bool(count >= total / 2 and far_more and beyond_chance(count, total, usual))


class Examiner:
    """Holds what is usual on this portal, and weighs sets of accounts against it."""

    def __init__(self, data: Dataset, touched: csr_array, acts: Acts, oddness: Floats) -> None:
        self.data, self.touched, self.acts = data, touched, acts
        self.sizes, self.users_of = np.diff(touched.indptr), touched.T.tocsr()
        # A large ring looks less odd for being common, but its members still rank among the oddest.
        bar = np.clip(np.quantile(oddness[self.sizes > 0], 1 - ODDEST), *ODD_FROM)
        self.oddness, self.odd = oddness, oddness > bar
        self.held = matrix(1, acts.user, acts.mark, (data.n_users, len(PUSHES) * data.n_resources))
        self.crowds = self.held.sum(axis=0)
        self.habits = matrix(1, acts.user, acts.mark % len(PUSHES), (data.n_users, len(PUSHES))).toarray()
        self.totals = self.habits.sum(axis=0)
        self.traits = {
            Sign.ODD_PROFILES: lambda acts: self.odd[acts.user],
            Sign.UNOPENED: lambda acts: acts.unopened,
            Sign.REPEATS: lambda acts: acts.repeated,
            Sign.NEW_ACCOUNTS: lambda acts: acts.new,
        }
        push = acts.mark % len(PUSHES)
        self.showing = {
            sign: np.bincount(push, trait(acts), len(PUSHES)) for sign, trait in self.traits.items()
        }
        self.odd_share = self.odd[self.sizes > 0].mean()
        self.extremes = {Push.UP: data.scale[1], Push.DOWN: data.scale[0]}
        ratings = data.ratings
        self.raters = np.bincount(ratings.resource, minlength=data.n_resources)
        self.means = averages(ratings.resource, ratings.value, data.n_resources)
        gaps = ratings.value - self.means[ratings.resource]
        self.scatter = np.sqrt(gaps @ gaps / max(len(gaps) - int(np.count_nonzero(self.raters)), 1))
        people = touched.sum(axis=0)
        self.coincidence = people @ (people - 1) / people.sum() ** 2

    def leads(self, fewest: int) -> Ints:
        """The marks worth a closer look, the most crowded first."""
        marks, crowd_of, crowds = np.unique(self.acts.mark, return_inverse=True, return_counts=True)
        resource, push = np.divmod(marks, len(PUSHES))
        notable = np.zeros(len(marks), bool)
        for sign, trait in self.traits.items():
            showing = np.bincount(crowd_of[trait(self.acts)], minlength=len(marks))
            notable |= (showing >= fewest) & beyond_chance(
                showing, crowds, self._usual(sign, push, showing, crowds)
            )
        for side, extreme in self.extremes.items():
            own = push == PUSHES.index(side)
            notable[own] |= self._disagree(resource[own], crowds[own], extreme)[0]
        notable &= crowds >= fewest
        return marks[notable][np.argsort(-crowds[notable], kind="stable")]

    def partners(self, ring: Acts) -> Ints:
        """Other marks of the same push that much the same people share, far beyond chance."""
        own = ring.mark[0]
        marks, shared = np.unique(self.held[ring.user].indices, return_counts=True)
        overlap = shared / (len(ring) + self.crowds[marks] - shared)
        kept = (overlap >= LEAST_OVERLAP) & (marks != own) & (marks % len(PUSHES) == own % len(PUSHES))
        marks, shared, overlap = marks[kept], shared[kept], overlap[kept]
        if not len(marks):
            return marks
        chance = self._chance(ring, marks)
        kept = (shared >= LEAST_LIFT * chance * len(ring)) & (
            bdtrc(shared - 1, len(ring), chance) < CHANCE / 100
        )
        return marks[kept][np.argsort(-overlap[kept], kind="stable")][:MOST_PARTNERS]

    def examine(self, ring: Acts) -> tuple[Ints, list[Evidence]]:
        """From the members' acts on one mark: all the marks that they push, and the evidence."""
        members, size = ring.user, len(ring)
        marks, found = np.append(ring.mark[0], self.partners(ring)), self._burst(ring)
        if (extreme := self.extremes.get(target(marks[0]).push)) is not None:
            counts = self.held[members][:, marks].sum(axis=0).astype(int)
            disagree, means = self._disagree(marks // len(PUSHES), counts, extreme)
            if disagree[0]:
                # What everyone else also likes is no target, though the members all liked it.
                marks = marks[disagree]
                found.append(Evidence(Sign.DISAGREEMENT, extreme, float(means[disagree].mean())))
        resources = marks // len(PUSHES)
        if len(resources) > 1:
            found.append(Evidence(Sign.SEVERAL_TARGETS, len(resources), 1))
        shares = {}
        for sign, trait in self.traits.items():
            count = trait(ring).sum()
            shares[sign] = count, self._usual(sign, marks[0] % len(PUSHES), count, size)
        others = self.sizes[members] - self.touched[members][:, resources].sum(axis=1)
        as_small = np.mean(self.sizes[self.sizes > 0] <= len(resources) + THROWAWAY_UP_TO)
        shares[Sign.THROWAWAY] = (others <= THROWAWAY_UP_TO).sum(), as_small
        found += [
            Evidence(sign, float(count / size), float(usual))
            for sign, (count, usual) in shares.items()
            if stands_out(count, size, usual)
            and not (sign == Sign.ODD_PROFILES and self._kindred(members, resources))
        ]
        if self.data.profiles.enrolled[members][:, resources].sum() >= size * len(resources) / 2:
            # The targets belong to their own course, which explains why they acted together.
            found = [item for item in found if item.sign in WRONGDOING]
        return marks, sorted(found, key=lambda item: -(WRONGDOING | TOGETHERNESS)[item.sign])

    def _usual(self, sign: Sign, push: Ints, showing: Ints, total: Ints | int) -> Floats:
        """The share that shows a trait among the other acts of this push or, where those are few, of all."""
        if sign == Sign.ODD_PROFILES:
            return self.odd_share
        overall = self.showing[sign].sum() / max(len(self.acts), 1)
        return (self.showing[sign][push] - showing + 20 * overall) / (self.totals[push] - total + 20)

    def _chance(self, ring: Acts, marks: Ints) -> Floats:
        """That an honest member would make each of these marks too: the likelier of two explanations.

        Habit: one who gives k of the portal's K top marks gives one to a resource that has n of them with
        a chance of about 1 − exp(−k·n / K). Kinship: others too use the two resources together, like the
        parts of a series, and the member marks a certain share of what they use.
        """
        resource, push = divmod(ring.mark[0], len(PUSHES))
        habits = self.habits[ring.user, push]
        # Each account is granted half a mark, or a ring that gave most of them would explain itself.
        elsewhere = habits - self.held[ring.user][:, marks].sum(axis=1) - 1 + 0.5
        total = self.totals[push] + 0.5 * np.count_nonzero(self.sizes)
        by_habit = -np.expm1(-np.outer(elsewhere, self.crowds[marks]) / total).mean(axis=0)
        others = np.setdiff1d(self.users_of[[resource]].indices, ring.user)
        together = self.touched[others][:, marks // len(PUSHES)].sum(axis=0) / (len(others) + 2)
        return np.maximum(by_habit, together * (habits / self.sizes[ring.user]).mean())

    def _disagree(self, resources: Ints, counts: Ints, extreme: float) -> tuple[Bools, Floats]:
        """Whether so many extreme marks move the mean, and are far more than the other ratings would lead to.

        Also the mean of those others.
        """
        low, high = self.data.scale
        raters = self.raters[resources]
        others = np.maximum(raters - counts, 1)
        mean = (self.means[resources] * raters - extreme * counts) / others
        distance = np.abs(extreme - mean) - EXTREME * (high - low)
        chance = ndtr(-distance / (max(self.scatter, EXTREME * (high - low), 1e-9) * np.sqrt(1 + 1 / others)))
        return (
            (others >= FEWEST_OTHER_RATERS)
            & (np.abs(extreme - mean) >= LEAST_GAP * (high - low))
            & (counts * (1 - chance) >= LEAST_ODDS_RATIO * chance * others)
            & (np.abs(self.means[resources] - mean) >= LEAST_MOVE * (high - low))
            & (bdtrc(counts - 1, np.maximum(raters, counts), chance) < np.sqrt(CHANCE))
        ), mean

    def _kindred(self, members: Ints, targets: Ints) -> bool:
        """Whether they share much else, as students of a small subject do, and random fakes do not."""
        rows = self.touched[members]
        shared = rows.sum(axis=0).astype(float)
        shared[targets] = 0
        sizes = self.sizes[members] - rows[:, targets].sum(axis=1)
        by_chance = self.coincidence * (sizes.sum() ** 2 - sizes @ sizes)
        return bool(shared @ (shared - 1) > KINDRED_FROM * by_chance + len(members) / 2)

    def _burst(self, ring: Acts) -> list[Evidence]:
        times = np.sort(ring.time[~np.isnan(ring.time)])
        within = np.searchsorted(times, times + BURST) - np.arange(len(times))
        if within.max(initial=0) < 0.8 * len(ring):
            return []
        first = ring.mark[0] - ring.mark[0] % len(PUSHES)
        everyone = self.acts.take(slice(*np.searchsorted(self.acts.mark, [first, first + len(PUSHES)])))
        since = everyone.time[~np.isin(everyone.user, ring.user)] - times[within.argmax()]
        usual = ((since >= 0) & (since < BURST)).sum() / max(len(since), 1)
        return [Evidence(Sign.BURST, float(within.max() / len(ring)), float(usual))] if usual < 0.5 else []
