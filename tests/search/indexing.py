from accounts.actors import SYSTEM
from search.services.indexing import index_keeper


def catch_up(keeper=None):
    """Do what the indexer would, until the index is level with the database."""
    keeper = keeper or index_keeper(actor=SYSTEM)
    while keeper.step():
        pass
    return keeper
