"""The list as students get it, on a made-up campus where each works through one subject in order."""

import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.sparse import csr_array

from recommender.engine.daily import Daily, fading
from recommender.engine.data import DAY, NONE
from recommender.engine.model import Cause, Reason, Settings
from recommender.engine.storage import save
from tests.recommender.engine.campus import EACH, N_RESOURCES, NOW, campus, student, words

EVERYTHING = np.ones(N_RESOURCES, bool)


@cache
def fitted():
    return Daily.fit(campus(), Settings())


def listed(who, model=None, length=10, **options):
    model = model or fitted()
    return model.lists(who, np.ones(model.n_resources, bool), length, **options)[0]


def resources(picks):
    return np.array([pick.resource for pick in picks])


def upload(subject, terms=None):
    copy = campus().catalogue.take(np.array([subject * EACH]))
    return replace(copy, terms=words(terms or [subject, 200]), published=np.array([NOW]))


def test_the_list_follows_what_was_opened_a_moment_ago_and_says_so():
    first = listed(student(opened=[23, 24, 25]))[0]
    assert first.resource == 26
    assert first.reasons[0] in (Reason(Cause.FOLLOWS, 25), Reason(Cause.SERIES, 25))


def test_two_pages_hold_twenty_different_unopened_resources_and_begin_with_the_first_page():
    who = student(opened=[3, 4, 5])
    twenty = resources(listed(who, length=20))
    assert len(set(twenty) - {3, 4, 5}) == 20
    assert twenty[:10].tolist() == resources(listed(who)).tolist()


def test_each_cohort_gets_mostly_its_own_subject_but_not_only():
    lists = fitted().lists(campus().students(np.arange(12)), EVERYTHING)
    own = [(resources(picks) // EACH == user % 3).sum() for user, picks in enumerate(lists)]
    assert 6 <= min(own) <= max(own) <= 7


def test_one_subject_fills_the_page_when_nothing_else_is_allowed():
    assert len(fitted().lists(student(opened=[3]), np.arange(N_RESOURCES) < EACH)[0]) == 10


def test_near_duplicates_do_not_share_a_page():
    model = fitted()
    for _ in range(4):
        model = model.with_uploads(upload(0, [200, 201]))
    pages = resources(listed(student(goal=[200]), model, length=20)).reshape(2, 10)
    assert (pages >= N_RESOURCES).sum(axis=1).tolist() == [1, 1]


def test_what_was_shown_and_ignored_fades_and_later_comes_back():
    who = student(opened=[3, 4, 5])
    today = resources(listed(who))

    def again(days_later):
        ignored = csr_array(np.isin(np.arange(N_RESOURCES), today)[None] * fading(days_later))
        return np.isin(resources(listed(who, ignored=ignored)), today).sum()

    assert again(1) <= 7
    assert again(90) == 10


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ({"subjects": [2]}, Cause.SUBJECT),
        ({"goal": [2]}, Cause.GOAL),
        ({"enrolled": range(2 * EACH, 3 * EACH)}, Cause.COURSE),
        ({"major": 2}, Cause.COHORT),
    ],
)
def test_a_newcomer_gets_a_fitting_list_with_its_true_cause(said, cause):
    picks = listed(student(**said))[:5]
    assert (resources(picks) // EACH == 2).all()
    assert {pick.reasons[0].cause for pick in picks} == {cause}


def test_a_written_goal_steers_a_student_who_has_a_history():
    wanted, opened = 2 * EACH + 17, [3, 4, 5]
    assert wanted not in resources(listed(student(opened=opened)))
    picks = {pick.resource: pick for pick in listed(student(opened=opened, goal=[10 + wanted]))}
    assert picks[wanted].reasons[0] == Reason(Cause.GOAL)


@pytest.mark.parametrize("known", [{"enrolled": [*range(EACH, 2 * EACH), N_RESOURCES]}, {"opened": [21, 22]}])
def test_todays_upload_reaches_those_it_fits_and_is_not_pressed_on_others(known):
    model = fitted().with_uploads(upload(1))
    assert N_RESOURCES in resources(listed(student(**known), model))[:5]
    assert N_RESOURCES not in resources(listed(student(opened=[3, 4]), model))[:7]


def test_an_upload_loses_its_place_once_ignored_or_a_week_old():
    model, who = fitted().with_uploads(upload(1)), student(opened=[21, 3, 4])
    assert listed(who, model)[4].reasons[0] == Reason(Cause.NEW)
    ignored = csr_array((np.arange(N_RESOURCES + 1) == N_RESOURCES)[None] * fading(1))
    assert N_RESOURCES not in resources(listed(who, model, ignored=ignored))[:5]
    assert N_RESOURCES not in resources(listed(replace(who, now=NOW + 8 * DAY), model))[:5]


def test_an_empty_portal_recommends_its_first_uploads():
    data = campus(n_users=0)
    empty = replace(data, catalogue=data.catalogue.take(slice(0)))
    model = Daily.fit(empty, Settings())
    assert listed(student(), model) == []
    picks = listed(student(opened=[25]), model.with_uploads(data.catalogue))
    assert picks[0].resource // EACH == 1
    assert picks[0].reasons


def test_a_batch_gets_the_lists_that_its_students_get_alone():
    users = np.array([4, NONE, 9])
    together = fitted().lists(campus().students(users), EVERYTHING)
    assert together == [listed(campus().students(users[[place]])) for place in range(3)]


def test_serving_needs_no_scikit_learn(tmp_path):
    save(fitted(), tmp_path / "model")
    script = """
import pathlib, sys, numpy
from recommender.engine.daily import Daily
from recommender.engine.storage import load
from tests.recommender.engine.campus import student
model = load(pathlib.Path(sys.argv[1]), Daily)
print(len(model.lists(student(opened=[1]), numpy.True_)[0]), "sklearn" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"]).split() == [
        b"10",
        b"False",
    ]
