"""What the template of a resource's page calls."""

from accounts.actors import Actor
from recommender.selectors.reasons import estimate_text
from recommender.services.related import estimated_stars, show_similar
from resources.models import Resource

SHOWN = 4


def similar_to(resource: Resource, actor: Actor) -> list[Resource]:
    return show_similar(actor=actor, resource=resource, most=SHOWN)


def estimate_of(resource: Resource, actor: Actor) -> str:
    stars = estimated_stars(actor=actor, resource=resource)
    return "" if stars is None else estimate_text(stars)
