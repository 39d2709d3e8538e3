from collections.abc import Iterable

from django.db.models import Q, QuerySet

from resources.models import Resource


def titled(parts: Iterable[str]) -> QuerySet:
    """The ids of those with all these in their title. As a subquery it reads the index of titles, not the wide rows."""
    return Resource.objects.filter(*(Q(title__icontains=part) for part in parts)).values("pk")
