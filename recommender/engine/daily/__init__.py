"""The daily list."""

from recommender.engine.daily.comparison import Comparison, compare
from recommender.engine.daily.model import Daily, Pick
from recommender.engine.daily.variety import fading

__all__ = ["Comparison", "Daily", "Pick", "compare", "fading"]
