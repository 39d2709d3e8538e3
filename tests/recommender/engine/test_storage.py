from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.integrity.findings import Evidence, Push, Ring, Screening, Sign, Target
from recommender.engine.model import Model, Settings
from recommender.engine.popular import Popular
from recommender.engine.storage import DamagedModel, load, save
from tests.recommender.engine.datasets import cohorts

MODEL = Popular.fit(cohorts(), Settings())
DAMAGE = {
    "emptied": lambda content: b"",
    "cut in the header": lambda content: content[:10],
    "cut short": lambda content: content[:-100],
    "one bit flipped": lambda content: content[:-200] + bytes([content[-200] ^ 1]) + content[-199:],
    "another kind of file": lambda content: b"user,resource\n" * 20,
}


@pytest.fixture
def path(tmp_path):
    save(MODEL, tmp_path / "model")
    return tmp_path / "model"


def test_loaded_arrays_are_shared_and_cannot_be_changed(path):
    people = load(path, Popular).people
    np.testing.assert_array_equal(people, MODEL.people)
    assert not people.flags.owndata
    assert not people.flags.writeable


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_gives_one_clear_error(path, damage):
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    with pytest.raises(DamagedModel, match="studyshelf recompute"):
        load(path, Model)


def test_a_missing_file_or_another_kind_of_model_gives_that_error_too(path):
    with pytest.raises(DamagedModel):
        load(path.with_name("gone"), Model)
    with pytest.raises(DamagedModel, match="no Screening"):
        load(path, Screening)


def test_python_objects_are_refused_and_the_old_file_stays(path):
    with pytest.raises(TypeError):
        save(replace(MODEL, people=np.array([object()])), path)
    assert load(path, Popular).n_resources == MODEL.n_resources
    assert list(path.parent.iterdir()) == [path]


def test_a_loaded_model_outlives_the_replacement_of_its_file(path):
    old = load(path, Popular)
    save(replace(MODEL, people=MODEL.people + 1), path)
    np.testing.assert_array_equal(load(path, Popular).people, old.people + 1)


def test_nested_records_come_back_equal(path):
    ring = Ring((1, 2), (Target(3, Push.UP),), (Evidence(Sign.BURST, 0.9, 0.1),), 0.7, 1.0, 2.0)
    save(Screening(np.zeros(0), (ring,)), path)
    assert load(path, Screening).rings == (ring,)
