"""Each quick way gives what the plain one does."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from recommender.engine import storage
from recommender.engine.blocks import best_allowed
from recommender.engine.daily import Daily
from recommender.engine.daily.parts import Parts
from recommender.engine.daily.ranker import Ranker
from recommender.engine.data import NONE
from recommender.engine.lists import recommend
from recommender.engine.model import Model, Settings
from recommender.engine.registry import model_class
from recommender.engine.sparse import dense_product, entries, product, strongest
from tests.recommender.engine.campus import campus

seeds = st.integers(0, 2**32).map(np.random.default_rng)


def sparse(random, *shape):
    return csr_array((random.normal(size=shape) * (random.random(shape) < random.random())).astype("f"))


@given(seeds, st.integers(1, 2000), st.integers(1, 12))
def test_the_best_allowed_are_those_that_sorting_finds(random, width, k):
    scores, allowed = (
        random.integers(-99, 99, (3, width)).astype("f"),
        random.random((3, width)) < [[0.003], [0.5], [1]],
    )
    for best, row, open_to in zip(best_allowed(scores, allowed, k), scores, allowed, strict=True):
        best = best[best != NONE]
        assert open_to[best].all()
        assert len(set(best)) == len(best)
        assert row[best].tolist() == sorted(row[open_to], reverse=True)[:k]


@given(seeds, st.integers(1, 400), st.integers(0, 400))
def test_entries_and_products_are_those_of_the_dense_arrays(random, width, asked):
    left, right = sparse(random, 4, 6), sparse(random, 6, width)
    whole = left.toarray() @ right.toarray()
    assert dense_product(left, right) == pytest.approx(whole, abs=1e-5)
    for each in (left, strongest(left, 1)):
        assert product(each, right).toarray() == pytest.approx(each.toarray() @ right.toarray(), abs=1e-5)
    rows, columns = random.integers(4, size=asked), random.integers(width + 2, size=asked)
    assert entries(left @ right, rows, columns) == pytest.approx(
        np.pad(whole, (0, 2))[rows, columns], abs=1e-5
    )


def test_what_a_span_of_features_adds_is_the_difference_of_two_scores():
    random = np.random.default_rng(1)
    shapes = {"first": (3, 4), "first_bias": 4, "second": (4, 2), "second_bias": 2, "output": 2}
    networks = tuple({name: random.normal(0.3, 1, shape) for name, shape in shapes.items()} for _ in range(2))
    ranker = Ranker(
        random.normal(size=4), np.array([0, 2, 3]), random.normal(size=3), np.r_[1, 2, 3.0], networks
    )
    rows, others = random.integers(3, size=(2, 30, 4)).astype(float)
    swapped = [np.c_[others[:, :1], rows[:, 1:]], np.c_[rows[:, :1], others[:, 1:]]]
    literal = np.column_stack([ranker.score(rows) - ranker.score(each) for each in swapped])
    assert ranker.falls(rows, others, [slice(0, 1), slice(1, 4)]) == pytest.approx(literal, abs=1e-4)


@pytest.mark.parametrize("name", ["interest-gru", "rough-cf"])
def test_a_batch_gets_the_reasons_that_each_student_would_alone(name):
    data = campus(30)
    model, students = model_class(name).fit(data, Settings()), data.students(np.array([3, NONE, 7, 20]))
    allowed = students.touched(data.n_resources).toarray() == 0
    (best, reasons), (alone, theirs) = (
        model.explained(students, 5, allowed),
        Model.explained(model, students, 5, allowed),
    )
    assert (best.tolist(), reasons) == (alone.tolist(), theirs)
    assert any(reasons)


def test_parts_that_were_fitted_elsewhere_give_the_same_daily_list(tmp_path):
    data, ahead = campus(30), {}
    for name in Parts.of(data, Settings()).names:
        storage.save(Parts.of(data, Settings()).fit(name), tmp_path / name)
        ahead[name] = storage.load(tmp_path / name, dict)
    shared, alone = Daily.fit(data, Settings(), ahead=ahead), Daily.fit(data, Settings())
    students = data.students(np.arange(data.n_users))
    assert shared.signals["peers"] is ahead["whole"]["peers"]
    assert shared.ranker.linear == pytest.approx(alone.ranker.linear, abs=1e-4)
    assert recommend(shared, students, 5).tolist() == recommend(alone, students, 5).tolist()
