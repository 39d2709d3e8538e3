import numpy as np
import pytest

from recommender.engine.ahp import PAIRS, behaviour_scores, weigh
from recommender.engine.data import Action
from recommender.engine.model import EngineError
from tests.recommender.engine.datasets import dataset


def test_the_default_comparisons_are_consistent_and_give_the_published_weights():
    assert weigh().consistent
    assert weigh().weights == pytest.approx((0.08, 0.12, 0.30, 0.50), abs=0.015)


def test_weights_and_consistency_follow_the_literal_power_method():
    comparisons = (3, 1 / 2, 7, 1 / 4, 2, 9)
    matrix = np.ones((4, 4))
    for (first, second), times in zip(PAIRS, comparisons, strict=True):
        matrix[second, first], matrix[first, second] = times, 1 / times
    weights = np.ones(4)
    for _ in range(200):
        weights = matrix @ weights / (matrix @ weights).sum()
    weighing = weigh(comparisons)
    assert weighing.weights == pytest.approx(weights)
    assert weighing.consistency_ratio == pytest.approx(((matrix @ weights).sum() - 4) / 3 / 0.90)


def test_a_contradiction_is_found_with_what_the_other_comparisons_imply():
    weighing = weigh((2, 4, 1 / 8, 2, 4, 2))
    assert not weighing.consistent
    assert weighing.worst_pair == (Action.VIEW, Action.COMPLETE)
    assert weighing.implied == pytest.approx(8)


@pytest.mark.parametrize("comparisons", [(1,) * 5, (1,) * 5 + (10,), (1,) * 5 + (0,), (1,) * 5 + (np.nan,)])
def test_comparisons_off_the_scale_are_refused(comparisons):
    with pytest.raises(EngineError, match="1/9 to 9"):
        weigh(comparisons)


def test_behaviour_scores_add_up_weight_times_count():
    events = dataset(1, 2, events=[(0, 1), (0, 1), (0, 1, Action.COMPLETE)]).events
    assert behaviour_scores(events, (1, 2), (1, 2, 3, 5)).toarray().tolist() == [[0, 7]]
