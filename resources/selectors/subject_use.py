from collections import Counter

from django.db.models import Count

from accounts.actors import Actor, require
from accounts.models import Permission
from resources.models import Resource


def resources_by_subject(actor: Actor) -> Counter[int]:
    """Restricted and trashed ones too: a change to the tree reaches them all."""
    require(actor, Permission.MANAGE_PORTAL)
    return Counter(dict(Resource.objects.values_list("subject").annotate(Count("pk"))))
