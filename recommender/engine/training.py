"""The one way to train a model, so that none learns from accounts that the defence discounts."""

from dataclasses import replace

from recommender.engine.data import Dataset
from recommender.engine.integrity.findings import DISCOUNTED_FROM
from recommender.engine.integrity.screen import screen
from recommender.engine.model import Model, Settings
from recommender.engine.registry import model_class


def train(name: str, data: Dataset, settings: Settings) -> Model:
    kind, settings = model_class(name), screened(data, settings)
    return kind.fit(counted(data, settings), settings)


def counted(data: Dataset, settings: Settings) -> Dataset:
    """What a model may learn from, under settings that are `screened`."""
    assert settings.suspicion is not None
    return data.without(settings.suspicion >= DISCOUNTED_FROM)


def screened(data: Dataset, settings: Settings) -> Settings:
    """The settings with each user's suspicion, so that several models can share one screening."""
    if settings.suspicion is not None:
        return settings
    return replace(settings, suspicion=screen(data, seed=settings.seed).suspicion)
