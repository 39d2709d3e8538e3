"""How this home's index is doing, for the status page and `doctor`."""

from accounts.actors import SYSTEM, Actor, require
from accounts.models import Permission
from search.engine import store
from search.selectors.source import DatabaseSource, home_indexes


def index_lag(actor: Actor) -> int:
    """How many resources the index lacks, holds in an older form, or should no longer hold."""
    require(actor, Permission.MANAGE_PORTAL)
    snapshot = home_indexes().snapshot()
    held = zip(
        snapshot.ids[snapshot.live].tolist(), snapshot.column("stamp")[snapshot.live].tolist(), strict=True
    )
    return len({pk for pk, _ in set(held) ^ DatabaseSource(SYSTEM).stamps().items()})


def index_damage(actor: Actor) -> str:
    """What is wrong with its files, after reading all of them; nothing if they are sound."""
    require(actor, Permission.MANAGE_PORTAL)
    try:
        for entry in store.entries(folder) if (folder := home_indexes().current()) else ():
            entry.verify()
    except store.DamagedIndex as damage:
        return str(damage)
    return ""
