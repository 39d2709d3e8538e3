"""What every registered model promises."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from recommender.engine.data import NONE
from recommender.engine.lists import recommend
from recommender.engine.model import EngineError, Forecaster, Model, RatingModel, Settings
from recommender.engine.registry import MODELS, model_class
from recommender.engine.storage import load, save
from recommender.engine.training import train
from tests.recommender.engine.datasets import cohorts, dataset

DATA = cohorts()
SOME = np.array([7, 0, 12])
EDGES = {
    "empty": dataset(0, 0),
    "no resources": dataset(2, 0),
    "no activity": dataset(3, 4),
    "one user": dataset(1, 3, events=[(0, 1)], ratings=[(0, 1, 4)]),
    "no ratings": dataset(3, 4, events=[(0, 1), (0, 2), (1, 1), (2, 3)]),
    "equal ratings": dataset(
        3, 4, ratings=[(u, r, 3) for u in range(3) for r in (u, u + 1)], scale=(3.0, 3.0)
    ),
}
every_model = pytest.mark.parametrize("name", MODELS)


@cache
def fitted(name):
    return train(name, DATA, Settings())


def scores(model, students):
    return model.score(students, np.ones((len(students), model.n_resources), bool))


@every_model
def test_lists_hold_only_allowed_untouched_resources_once_each(name):
    allowed = np.arange(DATA.n_resources) % 3 > 0
    lists = recommend(fitted(name), DATA.students(SOME), 10, allowed)
    for best, touched in zip(lists, DATA.touched()[SOME].toarray(), strict=True):
        assert len(set(best) - {NONE}) == 10
        assert allowed[best].all()
        assert not touched[best].any()


@every_model
def test_a_student_who_may_see_nothing_gets_nothing(name):
    assert (recommend(fitted(name), DATA.students(SOME), 5, np.zeros(DATA.n_resources, bool)) == NONE).all()


@every_model
def test_the_same_seed_gives_the_same_scores(name):
    students = DATA.students(SOME)
    np.testing.assert_array_equal(
        scores(train(name, DATA, Settings()), students), scores(fitted(name), students)
    )


@every_model
def test_scores_do_not_depend_on_the_rest_of_the_batch(name):
    together, alone = (scores(fitted(name), DATA.students(users)) for users in (SOME, SOME[1:2]))
    np.testing.assert_allclose(alone[0], together[1], rtol=1e-3, atol=1e-4)


@every_model
def test_a_saved_model_scores_and_explains_as_before(name, tmp_path):
    save(fitted(name), tmp_path / "model")
    loaded, student = load(tmp_path / "model", Model), DATA.students(SOME[:1])
    np.testing.assert_allclose(scores(loaded, student), scores(fitted(name), student), rtol=1e-5, atol=1e-6)
    best = recommend(loaded, student, 5)[0]
    assert loaded.reasons(student, best) == fitted(name).reasons(student, best)


@every_model
def test_a_newcomer_without_history_gets_a_full_list(name):
    nobody = replace(dataset(1, DATA.n_resources), profiles=DATA.profiles.take(SOME[:1]))
    newcomer = replace(nobody.students(np.array([0])), row=np.array([NONE]))
    best = recommend(fitted(name), newcomer, 10)[0]
    assert NONE not in best
    assert len(fitted(name).reasons(newcomer, best)) == 10


@pytest.mark.parametrize("name", [name for name in MODELS if name != "popular"])
def test_newcomers_get_their_own_cohorts_resources_without_retraining(name):
    users = np.arange(20)
    newcomers = replace(cohorts(seed=2).students(users), row=np.full(len(users), NONE))
    assert (recommend(fitted(name), newcomers, 5) % 2 == users[:, None] % 2).mean() > 0.7


@every_model
def test_reasons_name_only_what_the_student_and_others_really_touched(name):
    student, touched = DATA.students(SOME[:1]), DATA.touched().toarray()
    best = recommend(fitted(name), student, 10)[0]
    for resource, reason in zip(best, fitted(name).reasons(student, best), strict=True):
        if reason:
            assert reason.resource == NONE or touched[SOME[0], reason.resource]
            assert touched[list(reason.users), resource].all()


@every_model
@pytest.mark.parametrize("edge", EDGES)
def test_scant_data_gives_finite_answers(name, edge):
    data = EDGES[edge]
    model, students = train(name, data, Settings()), data.students(np.arange(data.n_users))
    lists = recommend(model, students, data.n_resources)
    assert ((lists != NONE).sum(axis=1) == data.n_resources - data.touched().sum(axis=1)).all()
    assert np.isfinite(scores(model, students)).all()
    if isinstance(model, RatingModel):
        places, resources = np.indices((data.n_users, data.n_resources + 1)).reshape(2, -1)
        estimates = model.estimate(students, places, resources - 1)
        assert ((data.scale[0] <= estimates) & (estimates <= data.scale[1])).all()
    if isinstance(model, Forecaster):
        assert np.isfinite(model.forecast(students)[2]).all()


def test_an_unknown_name_is_refused_with_the_choices():
    with pytest.raises(EngineError, match=r"'svd'.*trust-mf"):
        model_class("svd")
