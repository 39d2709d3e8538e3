from recommender.models.lists import Impression, Shelf, ShelfDay, StudentLists
from recommender.models.runs import Comparisons, Evaluation, Run
from recommender.models.steering import Dismissal, Goal, GoalMatch, GoalWatch, Preferences

__all__ = [
    "Comparisons",
    "Dismissal",
    "Evaluation",
    "Goal",
    "GoalMatch",
    "GoalWatch",
    "Impression",
    "Preferences",
    "Run",
    "Shelf",
    "ShelfDay",
    "StudentLists",
]
