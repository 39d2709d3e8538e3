import pytest

from tests.recommender.school import build_school, recompute


@pytest.fixture
def untrained(db):
    return build_school()


@pytest.fixture
def school(untrained):
    recompute("--no-lists")
    return untrained
