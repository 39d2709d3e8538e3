from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.data import NONE
from recommender.engine.groups import MODERATION, Fusion, group_estimates, group_list, trust_weights
from recommender.engine.model import Settings
from recommender.engine.trust import TrustNetwork
from recommender.engine.trust_mf import TrustMF
from tests.recommender.engine.datasets import cohorts, dataset


@dataclass
class Opinions:
    """Stands for any model: the fusion is defined on scores, wherever they come from."""

    scores: np.ndarray
    n_resources: int = 4

    def score(self, students, allowed):
        return self.scores[students.row]


def listed(data, scores, fusion, allowed=(True,) * 4):
    members, trust = data.students(np.arange(len(scores))), TrustMF.fit(data, Settings())
    return group_list(
        Opinions(np.array(scores, float)), trust, members, 4, np.array(allowed), fusion
    ).tolist()


def test_the_trusted_member_weighs_most_and_one_without_links_gets_an_equal_share():
    data = dataset(4, 1, trust=[(0, 2), (1, 2)])
    network, members = TrustNetwork.fit(data, 0), data.students(np.arange(4))
    literal = np.exp([0, 0, 2 / 3])
    np.testing.assert_allclose(
        trust_weights(network, members), [*0.75 * literal / literal.sum(), 0.25], atol=1e-5
    )
    assert trust_weights(network, members, favour_trusting=True).argmin() == 2


@settings(derandomize=True, deadline=None, max_examples=20)
@given(
    st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)).filter(lambda link: link[0] != link[1])),
    st.lists(st.integers(NONE, 5), min_size=1, unique=True),
)
def test_weights_are_positive_add_up_to_one_and_ignore_the_members_order(trust, users):
    data = dataset(6, 1, trust=sorted(trust))
    forwards, backwards = (
        trust_weights(TrustNetwork.fit(data, 0), data.students(np.array(users[::step]))) for step in (1, -1)
    )
    assert forwards.sum() == pytest.approx(1)
    assert forwards.min() > 0
    np.testing.assert_allclose(forwards, backwards[::-1], atol=1e-5)


def test_trust_settles_a_split_that_equal_weights_would_settle_the_other_way():
    data, scores = dataset(2, 4, trust=[(0, 1)]), [[1.1, 0, 0, 0], [0, 1, 0, 0]]
    assert listed(data, scores, Fusion.EQUAL)[0] == 0
    assert listed(data, scores, Fusion.TRUST)[0] == 1


def test_nobody_dislikes_it_prefers_everyones_second_choice():
    data, scores = dataset(3, 4), [[5, 3, 1, 0], [5, 3, 1, 0], [0, 3, 5, 1]]
    assert listed(data, scores, Fusion.EQUAL)[0] == 0
    assert listed(data, scores, Fusion.NOBODY_DISLIKES)[0] == 1


@pytest.mark.parametrize("fusion", Fusion)
def test_a_list_holds_nothing_hidden_and_nothing_that_all_have_touched(fusion):
    data = dataset(3, 4, events=[(0, 0), (1, 0), (0, 1), (2, 3, 1)], trust=[(0, 2)])
    assert listed(data, [[1] * 4] * 2, fusion, (True, True, True, False)) == [2, 1, NONE, NONE]
    assert listed(data, [[1] * 4] * 2, fusion, (False,) * 4) == [NONE] * 4


@pytest.mark.parametrize(("size", "first"), [(2, 0), (5, 1)])
def test_what_one_member_knows_sinks_only_where_nobody_could_tell_whose_history_it_is(size, first):
    assert (
        listed(dataset(size, 4, events=[(1, 0)]), [[3, 2, 0, 0]] + [[3, 1, 1, 1]] * (size - 1), Fusion.EQUAL)[
            0
        ]
        == first
    )


def test_group_estimates_fuse_the_members_own():
    data = cohorts()
    model, members, resources = (
        TrustMF.fit(data, Settings()),
        data.students(np.array([0, 1, 2])),
        np.array([4, 7]),
    )
    own = np.array([model.estimate(members, np.full(2, place), resources) for place in range(3)])
    for fusion, weights in (
        (Fusion.TRUST, trust_weights(model.network, members)),
        (Fusion.EQUAL, [1 / 3] * 3),
    ):
        literal = (1 - MODERATION) * (weights @ own) + MODERATION * data.ratings.value.mean()
        np.testing.assert_allclose(group_estimates(model, model, members, resources, fusion), literal)
    np.testing.assert_allclose(
        group_estimates(model, model, members, resources, Fusion.NOBODY_DISLIKES), own.min(axis=0)
    )
