"""Writing this home's index."""

from accounts.actors import Actor
from search.engine.keeper import Keeper, Progress, rebuild
from search.selectors.source import DatabaseSource, home_indexes


def index_keeper(*, actor: Actor) -> Keeper:
    return Keeper(home_indexes(), DatabaseSource(actor))


def rebuild_index(*, actor: Actor, reuse: bool = False, progress: Progress | None = None) -> int:
    """Safe beside a running portal, whose index serves until this one is ready. Returns its size."""
    return rebuild(home_indexes(), DatabaseSource(actor), reuse=reuse, progress=progress)
