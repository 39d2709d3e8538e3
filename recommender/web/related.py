"""For a resource's page. The engine is imported on first use, since every command's checks load this module."""

from accounts.actors import Actor
from recommender.selectors.reasons import estimate_text
from resources.models import Resource

SHOWN = 4


def similar_to(resource: Resource, actor: Actor) -> list[Resource]:
    from recommender.services.related import show_similar

    return show_similar(actor=actor, resource=resource, most=SHOWN)


def estimate_of(resource: Resource, actor: Actor) -> str:
    from recommender.services.related import estimated_stars

    stars = estimated_stars(actor=actor, resource=resource)
    return "" if stars is None else estimate_text(stars)
