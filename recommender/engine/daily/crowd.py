"""Signals from what everyone, or everyone in a major or year, opens."""

from dataclasses import dataclass
from itertools import repeat
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.daily.moment import Features, Moment, Reading, Reasons, Signal, where
from recommender.engine.data import DAY, NONE, Action, Dataset, Floats, Ints, Profiles
from recommender.engine.histories import Histories
from recommender.engine.model import Cause
from recommender.engine.sparse import dense, matrix, stacked, strongest

WINDOWS = {"day": 1, "week": 7, "month": 30, "season": 120, "year": 365}
CHARTS = 100
SECONDS = 33  # the bits of a key that hold the time


@dataclass(frozen=True)
class Timeline:
    """When each resource was first opened by each student. Those without a time came before all others."""

    keys: Ints  # resource, then time, sorted
    starts: Ints  # of each resource's keys; the last two stand for any resource added since
    end: float

    @classmethod
    def of(cls, histories: Histories, n_resources: int) -> Self:
        seconds = histories.opened.clip(0, 2**SECONDS - 1).astype(np.int64)
        keys = np.sort(histories.resource.astype(np.int64) << SECONDS | seconds)
        return cls(
            keys, np.searchsorted(keys, np.arange(n_resources + 2) << SECONDS), float(seconds.max(initial=0))
        )

    def people(self, resources: Ints, time: Floats, days_before: float = 0) -> Ints:
        """How many had opened each resource by then."""
        seconds = (np.minimum(time, self.end) - days_before * DAY).clip(0).astype(np.int64)
        wanted = resources.astype(np.int64) << SECONDS | seconds
        return np.searchsorted(self.keys, wanted, side="right") - self.starts.take(resources, mode="clip")


@dataclass(frozen=True)
class Popularity(Signal):
    """How many had opened a resource by the student's time, and at what stage of their own histories."""

    timeline: Timeline
    people: Floats
    traits: dict[str, Floats]  # each ends with the value for a resource added since

    @classmethod
    def of(cls, histories: Histories, timeline: Timeline, n_resources: int, timed: bool) -> Self:
        people = np.bincount(histories.resource, minlength=n_resources + 1)
        lengths = histories.lengths[histories.user]
        traits = {
            "returning": histories.day > histories.day[histories.starts[histories.user]],
            "opening": histories.begins_visit,
            "finished": histories.action == Action.COMPLETE,
            "keen": np.log(lengths),
        }
        if not timed:
            # Without times, what histories end with is all that can be known of what is current.
            traits |= {"ending": histories.back == 0, "late": np.log1p(histories.back)}
        means = {name: _mean_by_resource(histories.resource, trait, people) for name, trait in traits.items()}
        logs: dict[str, Floats] = {
            name: np.log(mean + 0.01).astype(np.float32) for name, mean in means.items()
        }
        return cls(timeline, people[:-1].astype(np.float32), logs)

    def read(self, moment: Moment) -> Reading:
        def describe(candidates: Ints) -> Features:
            people = self.timeline.people(candidates, moment.time[:, None])
            traits = {name: trait.take(candidates, mode="clip") for name, trait in self.traits.items()}
            return traits | {"people": np.log1p(people), "unopened": 1.0 * (people == 0)}

        def explain(places: Ints, resources: Ints) -> Reasons:
            return where(self.timeline.people(resources, moment.time[places]) > 1, Cause.POPULAR)

        people = np.pad(np.sqrt(self.people), (0, moment.n_resources - len(self.people)))
        return Reading(describe, explain, ((0.05, repeat(people)),))


@dataclass(frozen=True)
class Trend(Signal):
    """How many opened a resource in the day, week, … before the student's time."""

    timeline: Timeline
    times: Floats
    charts: csr_array  # what was most opened shortly before each of `times`, after an empty first row

    @classmethod
    def of(cls, histories: Histories, timeline: Timeline, n_resources: int) -> Self:
        timed = np.flatnonzero(histories.opened >= 0)
        timed = timed[np.argsort(histories.opened[timed])]
        heat, times, charts = np.zeros(n_resources), [0.0], [csr_array((1, n_resources), dtype=np.float32)]
        for rows in np.array_split(timed, np.clip(len(timed) // 50, 1, CHARTS)):
            times.append(float(histories.opened[rows].max(initial=0)))
            heat *= 0.5 ** ((times[-1] - times[-2]) / (30 * DAY))
            heat += np.bincount(histories.resource[rows], minlength=n_resources)
            charts.append(strongest(csr_array(np.sqrt(heat)[None]), 200))
        return cls(timeline, np.array(times[1:]), stacked(charts, n_resources))

    def read(self, moment: Moment) -> Reading:
        def describe(candidates: Ints) -> Features:
            time = moment.time[:, None]
            people = self.timeline.people(candidates, time)
            return {
                name: np.log1p(people - self.timeline.people(candidates, time, days))
                for name, days in WINDOWS.items()
            }

        def explain(places: Ints, resources: Ints) -> Reasons:
            now, before = (self.timeline.people(resources, moment.time[places], days) for days in (0, 30))
            return where(now - before > 1, Cause.TRENDING)

        charts = self.charts[np.searchsorted(self.times, moment.time, side="right")]
        return Reading(describe, explain, ((0.4, charts),))


@dataclass(frozen=True)
class Cohort(Signal):
    """log((n + 2) / (expected + 2)): with n of a major, or of a year, who opened the resource."""

    counts: dict[str, csr_array]  # cohorts × resources, with an empty last row for those unknown
    people: Floats  # ends with 0, for a resource added since

    @classmethod
    def of(cls, histories: Histories, data: Dataset) -> Self:
        counts = {
            name: matrix(1, histories.resource, codes[histories.user], (data.n_resources, codes.max() + 2))
            for name, codes in _cohorts(data.profiles).items()
            if codes.max(initial=NONE) > NONE
        }
        people = np.bincount(histories.resource, minlength=data.n_resources + 1)
        return cls({name: table.T.tocsr() for name, table in counts.items()}, people / people.sum().clip(1))

    def read(self, moment: Moment) -> Reading:
        codes = _cohorts(moment.students.profiles)
        # A row for each cohort in the batch, and each student's place among them.
        counts: dict[str, tuple[Floats, Ints]] = {}
        for name, table in self.counts.items():
            present, own = np.unique(codes[name].clip(max=table.shape[0] - 1), return_inverse=True)
            counts[name] = dense(table[present], moment.n_resources), own

        def describe(candidates: Ints) -> Features:
            shares = self.people.take(candidates, mode="clip")
            return {
                name: np.log(
                    (rows[own[:, None], candidates] + 2) / (rows.sum(axis=1)[own, None] * shares + 2)
                )
                for name, (rows, own) in counts.items()
            }

        def explain(places: Ints, resources: Ints) -> Reasons:
            return where(
                np.max([rows[own[places], resources] for rows, own in counts.values()], axis=0) > 1,
                Cause.COHORT,
            )

        return Reading(
            describe, explain, tuple((0.1, [rows[n] for n in own]) for rows, own in counts.values())
        )


@dataclass(frozen=True)
class Quality(Signal):
    """How far a resource's mean rating is above that of all ratings, in parts of the scale."""

    lead: Floats  # ends with 0, for a resource added since

    @classmethod
    def of(cls, data: Dataset) -> Self:
        ratings = data.ratings
        leads = (ratings.value - ratings.value.sum() / max(len(ratings), 1)) / (
            data.scale[1] - data.scale[0] or 1
        )
        counts = np.bincount(ratings.resource, minlength=data.n_resources + 1)
        return cls(_mean_by_resource(ratings.resource, leads, counts))

    def read(self, moment: Moment) -> Reading:
        return Reading(
            lambda candidates: {"lead": self.lead.take(candidates, mode="clip")},
            lambda _, resources: where(self.lead.take(resources, mode="clip") > 0.01, Cause.WELL_RATED),
        )


def _cohorts(profiles: Profiles) -> dict[str, Ints]:
    return {"major": profiles.major, "year": np.nan_to_num(profiles.year % 100, nan=NONE).astype(int)}


def _mean_by_resource(resource: Ints, values: np.ndarray, counts: Ints) -> Floats:
    """Drawn towards the mean of all, as if by five more people."""
    overall = values.sum() / max(len(values), 1)
    return (np.bincount(resource, values, len(counts)) + 5 * overall) / (counts + 5)
