"""Every command loads this package, so what needs NumPy is imported inside the job that uses it."""

from recommender.tasks import groups, integrity, lists, runs

__all__ = ["groups", "integrity", "lists", "runs"]
