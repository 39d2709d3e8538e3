from recommender.models.groups import GroupList, PlanItem, Vote
from recommender.models.integrity import Ring, RingMember, RingTarget, Screening
from recommender.models.lists import Impression, Shelf, ShelfDay, StudentLists, Taste
from recommender.models.runs import Comparisons, Evaluation, Run
from recommender.models.steering import Dismissal, Goal, GoalMatch, GoalWatch, Preferences

__all__ = [
    "Comparisons",
    "Dismissal",
    "Evaluation",
    "Goal",
    "GoalMatch",
    "GoalWatch",
    "GroupList",
    "Impression",
    "PlanItem",
    "Preferences",
    "Ring",
    "RingMember",
    "RingTarget",
    "Run",
    "Screening",
    "Shelf",
    "ShelfDay",
    "StudentLists",
    "Taste",
    "Vote",
]
