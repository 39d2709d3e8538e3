"""PostgreSQL, Redis and an S3 store on this machine, as the tests start them, but with PostgreSQL flushing to disk."""

from collections.abc import Iterator
from contextlib import contextmanager

from tests.servers.servers import Postgres, Redis, S3Store


@contextmanager
def database_and_broker() -> Iterator[dict[str, str]]:
    with Postgres(fsync="on") as postgres, Redis() as redis:
        yield {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}


@contextmanager
def with_store() -> Iterator[dict[str, str]]:
    with database_and_broker() as settings, S3Store() as store:
        yield settings | {"STORAGE_URL": store.new_bucket(), "STUDYSHELF_SECRET_KEY": "made up, " * 8}
