from dataclasses import astuple, replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.data import DAY, Action
from recommender.engine.integrity.classifier import oddness
from recommender.engine.integrity.findings import Push, Sign, Target
from recommender.engine.integrity.profiles import asn, ddrn
from recommender.engine.integrity.screen import screen
from recommender.engine.model import Settings
from recommender.engine.neighbours import deviations
from recommender.engine.sparse import matrix, unit_rows
from recommender.engine.training import train
from tests.recommender.engine.datasets import START, dataset

HONEST, N_RESOURCES, SUBJECTS = 300, 240, 6
POOR, GOOD, HANDOUTS = (240, 241, 242), (243, 244, 245), (246, 247, 248)
LATE = START + 150 * DAY
CLASS = range(0, 40 * SUBJECTS, SUBJECTS)


@cache
def honest_ratings():
    """Each student mostly uses the better-known resources of one subject, over a term."""
    random = np.random.default_rng(3)
    quality, rows = random.normal(3.5, 0.5, N_RESOURCES), []
    for user in range(HONEST):
        pull = np.where(np.arange(N_RESOURCES) % SUBJECTS == user % SUBJECTS, 30, 1) / np.arange(20, 260)
        chosen = random.choice(N_RESOURCES, random.integers(8, 25), replace=False, p=pull / pull.sum())
        means = dict(zip(chosen, quality[chosen] + random.normal(0, 0.4), strict=True))
        means |= {
            resource: 2.2 if resource in POOR else 4.3 for resource in POOR + GOOD if random.random() < 0.04
        }
        times = START + np.sort(random.uniform(0, 120, len(means))) * DAY
        for (resource, mean), time in zip(means.items(), times, strict=True):
            rows.append((user, resource, np.clip(round(random.normal(mean, 0.6)), 1, 5), time))
    return rows


def portal(ratings=(), events=(), *, unopened=()):
    """The honest campus and more. Every rating follows a view, save those in `unopened`."""
    opened = [*honest_ratings(), *ratings]
    views = [(user, resource, Action.VIEW, time - 60) for user, resource, _, time in opened]
    n_users = max(row[0] for row in (*opened, *events, *unopened)) + 1
    return dataset(n_users, HANDOUTS[-1] + 1, ratings=[*opened, *unopened], events=[*views, *events])


def fresh(size):
    return range(HONEST, HONEST + size)


def marks(users, targets, value):
    return [(user, target, value, LATE + user * 600) for user in users for target in targets]


def fillers(users):
    random = np.random.default_rng(5)
    return [
        (user, resource, random.integers(2, 6), LATE)
        for user in users
        for resource in random.choice(N_RESOURCES, 15, replace=False)
    ]


def discounted(data, **decisions):
    return set(np.flatnonzero(screen(data, **decisions).discounted))


def signs(ring):
    return {evidence.sign for evidence in ring.evidence}


def test_an_honest_campus_has_no_rings():
    found = screen(portal())
    assert not found.rings
    assert not found.discounted.any()


@pytest.mark.parametrize("size", [6, 90])
@pytest.mark.parametrize(("targets", "value", "push"), [(POOR, 5, Push.UP), (GOOD, 1, Push.DOWN)])
def test_a_ring_is_found_with_its_members_targets_and_evidence(size, targets, value, push):
    (ring,) = screen(portal(fillers(fresh(size)) + marks(fresh(size), targets, value))).rings
    assert ring.discounted
    assert set(ring.members) == set(fresh(size))
    assert set(ring.targets) == {Target(resource, push) for resource in targets}
    assert signs(ring) >= {Sign.DISAGREEMENT, Sign.SEVERAL_TARGETS, Sign.BURST}
    disagreement = next(evidence for evidence in ring.evidence if evidence.sign == Sign.DISAGREEMENT)
    assert abs(disagreement.value - disagreement.usual) > 2
    assert LATE < ring.start < ring.end < LATE + 3 * DAY


def test_generated_profiles_give_away_a_ring_with_one_target():
    (ring,) = screen(portal(fillers(fresh(20)) + marks(fresh(20), POOR[:1], 5))).rings
    assert ring.discounted
    assert set(ring.members) == set(fresh(20))
    assert Sign.ODD_PROFILES in signs(ring)


def test_throwaway_accounts_that_run_down_one_resource_are_discounted():
    assert discounted(portal(marks(fresh(12), GOOD[:1], 1))) == set(fresh(12))


def test_ratings_from_new_accounts_that_never_opened_the_resource_are_discounted():
    assert discounted(portal(unopened=marks(fresh(12), HANDOUTS[:1], 5))) == set(fresh(12))


def test_a_flood_of_favourites_is_discounted():
    (ring,) = screen(portal(events=marks(fresh(30), HANDOUTS[:1], Action.FAVOURITE))).rings
    assert ring.discounted
    assert ring.targets == (Target(HANDOUTS[0], Push.FAVOURITES),)


def test_a_flood_of_views_is_discounted_and_does_not_make_a_resource_popular():
    data = portal(events=marks(fresh(80), HANDOUTS[:1], Action.VIEW) * 20)
    assert Sign.REPEATS in signs(screen(data).rings[0])
    assert train("popular", data, Settings()).people[HANDOUTS[0]] == 0


@pytest.mark.parametrize(
    "students", [CLASS, range(40), fresh(40)], ids=["one subject", "mixed", "first-years"]
)
def test_a_class_of_40_that_loves_one_handout_is_left_alone(students):
    data = portal(marks(students, HANDOUTS[:1], 5), marks(students, HANDOUTS[:1], Action.FAVOURITE))
    assert not screen(data).rings


def test_a_class_may_love_what_earlier_students_did_not():
    earlier = {row[0] for row in honest_ratings() if row[1] == POOR[0]}
    assert not screen(portal(marks(set(CLASS) - earlier, POOR[:1], 5))).rings


def test_new_accounts_that_all_open_three_handouts_are_only_queued_and_not_even_that_if_enrolled():
    data = portal(marks(fresh(40), HANDOUTS, 5))
    (ring,) = screen(data).rings
    assert not ring.discounted
    users, resources = np.array([(user, resource) for user in fresh(40) for resource in HANDOUTS]).T
    enrolled = matrix(1, users, resources, (data.n_users, data.n_resources))
    assert not screen(replace(data, profiles=replace(data.profiles, enrolled=enrolled))).rings


def test_moderators_decisions_hold():
    data = portal(fillers(fresh(10)) + marks(fresh(10), POOR, 5))
    found = screen(data, cleared=dict.fromkeys(fresh(10), LATE + 9 * DAY), confirmed=[7])
    assert not found.rings
    assert np.flatnonzero(found.discounted).tolist() == [7]


def test_a_confirmed_ring_is_no_cover_for_the_next_on_the_same_resource():
    first, second = fresh(72)[:60], fresh(72)[60:]
    (ring,) = screen(portal(marks(fresh(72), GOOD[:1], 1)), confirmed=first).rings
    assert set(ring.members) == set(second)
    assert Sign.DISAGREEMENT in signs(ring)


def test_cleared_accounts_are_not_queued_again_for_what_a_class_might_do():
    assert not screen(portal(marks(fresh(40), HANDOUTS, 5)), cleared=dict.fromkeys(fresh(40), START)).rings


def test_the_classifier_learns_from_cleared_accounts():
    data = portal(fillers(fresh(60)))
    nobody, cleared = np.zeros(data.n_users, bool), np.isin(np.arange(data.n_users), fresh(30))
    before, after = (
        oddness(data, data.touched(), nobody, users, 0)[-30:].mean() for users in (nobody, cleared)
    )
    assert after < before - 1


def test_a_ring_cannot_move_the_served_estimates_as_it_would_without_the_screen():
    attacked = portal(fillers(fresh(30)) + marks(fresh(30), POOR[:1], 5))

    def estimate(data, suspicion=None):
        model, users = train("stars", data, Settings(suspicion=suspicion)), np.arange(HONEST)
        return model.estimate(data.students(users), users, np.full(HONEST, POOR[0])).mean()

    clean = estimate(portal())
    assert abs(estimate(attacked) - clean) < 0.05
    assert estimate(attacked, np.zeros(attacked.n_users)) > clean + 0.5


def test_ddrn_and_asn_follow_their_literal_formulas():
    table = np.array([[5, 3, 0, 1], [4, 0, 2, 1], [1, 2, 5, 0], [5, 4, 0, 0]])
    data = dataset(4, 4, ratings=[(*pair, table[pair]) for pair in zip(*table.nonzero(), strict=True)])
    assert ddrn(data.touched(), np.array([1, 1, 0, 0])).tolist() == [1, 0.5, 1, 2]
    gaps = [np.where(row > 0, row - row[row > 0].mean(), 0) for row in table]
    similar = [[a @ b / np.linalg.norm(a) / np.linalg.norm(b) for b in gaps if b is not a] for a in gaps]
    literal = [np.mean([value for value in row if value > 0] or [0]) for row in similar]
    tastes = unit_rows(deviations(data.ratings, (4, 4)))
    np.testing.assert_allclose(asn(tastes, tastes.T.tocsr(), np.arange(4)), literal, atol=1e-6)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(
    st.integers(0, 60), st.integers(1, 8), st.floats(0, 1), st.sampled_from([(5,), (1, 5), (1, 2, 3, 4, 5)])
)
def test_any_portal_gets_suspicions_from_0_to_1_and_the_same_on_a_second_run(
    n_users, n_resources, share, values
):
    random = np.random.default_rng(n_users)
    pairs = np.argwhere(random.random((n_users, n_resources)) < share)
    data = dataset(n_users, n_resources, ratings=[(*pair, random.choice(values)) for pair in pairs])
    found = screen(data)
    assert ((found.suspicion >= 0) & (found.suspicion <= 1)).all()
    np.testing.assert_equal(astuple(screen(data)), astuple(found))
