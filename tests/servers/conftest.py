"""Servers that tests share. A test that stops one starts its own."""

import pytest

from tests.servers.servers import Postgres, Redis, S3Store


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with S3Store() as server:
        yield server
