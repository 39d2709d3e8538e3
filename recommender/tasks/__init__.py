"""Every command loads this package, so what needs NumPy is imported inside the job that uses it."""

from recommender.tasks import lists, runs

__all__ = ["lists", "runs"]
