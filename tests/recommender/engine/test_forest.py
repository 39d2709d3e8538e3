from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from recommender.engine.behaviour_windows import Pairs
from recommender.engine.data import DAY, NONE, Action
from recommender.engine.forest import HORIZON, Forest
from recommender.engine.model import Cause, Settings
from recommender.engine.trees import Judges, Trees
from tests.recommender.engine.datasets import START, dataset


@cache
def planners():
    """What a student plans, they complete three weeks later. What they view thrice, they never complete."""
    random, events = np.random.default_rng(1), []
    for user in range(60):
        for step, resource in enumerate(random.permutation(40)[:14]):
            day = 8 * step + random.random() * 8
            done = [(Action.PLAN, 0), (Action.COMPLETE, 21)] if step % 2 else [(Action.VIEW, 0)] * 3
            events += [
                (user, resource, a, START + (day + wait) * DAY) for a, wait in done if day + wait < 112
            ]
    data = dataset(60, 40, events=sorted(events, key=lambda event: event[3]))
    return data, Forest.fit(data, Settings())


def test_trees_as_arrays_predict_what_scikit_learn_does():
    random = np.random.default_rng(1)
    features = random.integers(0, 5, (300, 4)) / 3
    forest = RandomForestRegressor(7, random_state=1).fit(features[:200], random.random(200))
    assert Trees.of(forest).predict(features) == pytest.approx(forest.predict(features))


def test_window_features_equal_a_literal_count():
    events = planners()[0].students(np.arange(3)).events
    now, weights = START + 112 * DAY, (1, 2, 3, 4)
    pairs = Pairs.of(events, now, weights)
    assert len(pairs.user) == 3 * 14
    for row, (user, resource) in enumerate(zip(pairs.user, pairs.resource, strict=True)):
        own = events.take((events.user == user) & (events.resource == resource))
        ages = (now - own.time) / DAY
        literal = {
            "view": sum(own.action == Action.VIEW),
            "events_14": sum(ages < 14),
            "days_30": len({int(age) for age in ages if age < 30}),
            "score_14": sum(weights[a] * 0.5 ** (age / 14) for a, age in zip(own.action, ages, strict=True)),
            "since": min(ages),
            "since_completion": min([*ages[own.action == Action.COMPLETE], 120]),
            "span": max(ages) - min(ages),
        }
        assert {name: pairs.columns[name][row] for name in literal} == pytest.approx(literal, rel=1e-5)


def test_it_learns_that_open_plans_get_completed_and_tells_a_newcomer_so():
    data, model = planners()
    day = START + 110 * DAY
    events = [(0, 2, Action.PLAN, day - 25 * DAY), (0, 2, Action.COMPLETE, day - 4 * DAY)]
    events += [(0, 0, Action.PLAN, day), *[(0, 1, Action.VIEW, day)] * 3]
    newcomer = replace(data.students(np.array([NONE])), events=dataset(1, 40, events=events).events)
    _, resources, chances = model.touched_chances(newcomer)
    assert resources.tolist() == [0, 1, 2]
    assert chances[0] > 0.6 > 0.3 > max(chances[1:])


def test_of_the_month_that_gives_the_labels_it_learns_only_what_was_completed():
    data, model = planners()
    events = data.events
    late = (events.time > events.time.max() - HORIZON) & (events.action == Action.VIEW)
    changed = replace(events, action=np.where(late, Action.FAVOURITE, events.action))
    other = Forest.fit(replace(data, events=changed), Settings())
    assert late.any()
    assert other.judges.slopes == pytest.approx(model.judges.slopes)


def test_chances_are_true_to_the_rate_of_completion_though_most_other_examples_are_dropped():
    random = np.random.default_rng(1)
    features, labels = random.random((3000, 3)), np.arange(3000) % 100 == 0
    assert Judges.fit(features, labels, random).chance(features).mean() == pytest.approx(0.01, rel=0.2)


def test_the_fusion_takes_the_touched_from_the_forest_and_the_rest_from_neighbours():
    data, model = planners()
    student = data.students(np.array([5]))
    _, resources, scores = model.forecast(student)
    touched = np.isin(resources, student.events.resource)
    assert scores[touched] == pytest.approx(model.touched_chances(student)[2])
    neighbours = model.neighbours.score(student, np.ones((1, 40), bool))[0]
    assert (~touched).sum() == 5
    assert scores[~touched] == pytest.approx(model.untouched_rate * neighbours[resources[~touched]])
    assert [
        reason.cause is Cause.UNFINISHED for reason in model.reasons(student, resources)
    ] == touched.tolist()
