"""The live run's models, for whoever needs them."""

from functools import lru_cache
from uuid import UUID

from recommender.engine.storage import DamagedModel
from recommender.selectors.runs import live_key
from recommender.selectors.trained import Trained, trained_until_now
from recommender.services.runs import drop_old_copies, report_damage


def models_at_hand() -> Trained | None:
    """For a request: the run before, if any, serves while a large new one loads or storage is away."""
    return live_models(wait=False)


def live_models(*, wait: bool = True) -> Trained | None:
    """None before the first run, and while no run's files are whole."""
    while key := live_key():
        try:
            trained = trained_until_now(key, wait=wait)
        except DamagedModel as error:
            report_damage(key, error)
        else:
            if trained:
                _tidy_once_for(trained.key)
            return trained
    return None


@lru_cache(maxsize=1)
def _tidy_once_for(key: UUID) -> None:
    """A web host has no worker to do this."""
    drop_old_copies()
