"""The one way to train a model, so that none learns from accounts that the defence discounts."""

from dataclasses import replace

from recommender.engine.data import Bools, Dataset
from recommender.engine.model import Model, Settings
from recommender.engine.registry import model_class

DISCOUNTED_FROM = 0.5


def train(name: str, data: Dataset, settings: Settings) -> Model:
    if settings.suspicion is not None:
        data = without(data, settings.suspicion >= DISCOUNTED_FROM)
    return model_class(name).fit(data, settings)


def without(data: Dataset, discounted: Bools) -> Dataset:
    """The data less all that the discounted users did. They keep their numbers, and still get lists."""
    if not discounted.any():
        return data
    return replace(
        data,
        events=data.events.take(~discounted[data.events.user]),
        ratings=data.ratings.take(~discounted[data.ratings.user]),
        trust=data.trust.take(~discounted[data.trust.user]),
    )
