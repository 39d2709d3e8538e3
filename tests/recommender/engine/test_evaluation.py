from math import log2, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.data import DAY
from recommender.engine.evaluation import auc, evaluate, last_visits
from recommender.engine.model import EngineError
from tests.recommender.engine.datasets import START, cohorts, dataset


def on(day):
    return (START // DAY + day) * DAY + 60


def test_the_last_day_with_something_new_is_hidden_with_all_that_follows_it():
    events = [(0, 0, 0, on(0)), (0, 1, 0, on(1)), (0, 2, 0, on(1)), (0, 0, 0, on(5)), (1, 3, 0, on(9))]
    split = last_visits(
        dataset(2, 4, events=events, ratings=[(0, 0, 2, on(0)), (0, 1, 5, on(2)), (1, 3, 4, on(9))]), 0
    )
    assert split.visits.user.tolist() == [0]
    assert split.visits.opened.indices.tolist() == [1, 2]
    assert split.known.events.resource.tolist() == split.known.ratings.resource.tolist() == [0, 3]
    assert split.ratings.value.tolist() == [5]


def test_the_baselines_figures_are_those_worked_out_by_hand():
    # Once user 0's last rating is hidden, resources 1, 2 and 3 have two users, one and none.
    ratings = [(0, 0, 4, on(0)), (0, 2, 5, on(1)), (1, 1, 3, on(0)), (1, 2, 1, on(0)), (2, 1, 4, on(0))]
    (result,) = evaluate(dataset(3, 4, ratings=ratings), []).results
    error = 5 - (1 + 5 * 3) / 6
    assert (result.ndcg, result.precision, result.recall) == pytest.approx((1 / log2(3), 0.1, 1))
    assert (result.f1, result.auc, result.catalogue_coverage) == pytest.approx((0.2 / 1.1, 0.5, 0.75))
    assert (result.mae, result.rmse, result.rating_coverage) == pytest.approx((error, sqrt(error**2), 1))


def test_a_model_that_knows_the_cohorts_beats_the_baseline():
    popular, rough, content = evaluate(cohorts(), ["rough-cf", "content"]).results
    assert rough.auc > popular.auc + 0.1
    assert rough.rmse < popular.rmse
    assert content.rmse is None
    assert rough.seconds > 0
    assert rough.megabytes > 0


def test_without_returning_students_there_is_a_clear_error():
    with pytest.raises(EngineError, match="two different days"):
        evaluate(dataset(2, 2, events=[(0, 0)]))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(*[st.lists(st.integers(0, 4), min_size=1, max_size=6)] * 2)
def test_auc_is_the_share_of_pairs_in_the_right_order(good, bad):
    literal = np.mean([(a > b) + (a == b) / 2 for a in good for b in bad])
    wanted, others = np.split(np.arange(len(good + bad)), [len(good)])
    assert auc(np.array(good + bad), wanted, others) == pytest.approx(literal)
