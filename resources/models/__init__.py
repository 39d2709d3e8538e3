from resources.models import review
from resources.models.activity import Action, Event, Rating, ShelfEntry
from resources.models.assignments import AssignedResource, Assignment
from resources.models.files import StoredFile, TextPage
from resources.models.notifications import Notification
from resources.models.resources import Resource, ResourceQuerySet, Share, Version, Visibility
from resources.models.subjects import Subject
from resources.models.teaching import KeptStatistics, Placement, Section

__all__ = [
    "Action",
    "AssignedResource",
    "Assignment",
    "Event",
    "KeptStatistics",
    "Notification",
    "Placement",
    "Rating",
    "Resource",
    "ResourceQuerySet",
    "Section",
    "Share",
    "ShelfEntry",
    "StoredFile",
    "Subject",
    "TextPage",
    "Version",
    "Visibility",
    "review",
]
