import pytest

from tests import campus
from tests.search.indexing import catch_up


@pytest.fixture
def ask(db):
    """`ask(user, text, **parameters)` gives the API's answer, from the index as it stands."""
    clients = {}

    def asked(user, text="", path="", **parameters):
        client = clients.get(user) or clients.setdefault(user, campus.api_of(user))
        response = client.get(f"/api/v1/search/{path}", {"q": text, **parameters})
        assert response.status_code == 200, response.content
        return response.json()

    return asked


@pytest.fixture
def find(ask):
    """`find(user, text, **parameters)` lets the index catch up, and gives the titles found."""

    def found(user, text="", **parameters):
        catch_up()
        return [hit["title"] for hit in ask(user, text, **parameters)["results"]]

    return found
