"""For a resource's page. The engine is imported on first use, since every command loads all template tags."""

from django import template

from accounts.actors import Actor
from recommender.selectors.reasons import estimate_text
from resources.models import Resource

register = template.Library()

SHOWN = 4


@register.simple_tag
def similar_to(resource: Resource, actor: Actor) -> list[Resource]:
    from recommender.services.related import show_similar

    return show_similar(actor=actor, resource=resource, most=SHOWN)


@register.simple_tag
def estimate_of(resource: Resource, actor: Actor) -> str:
    from recommender.services.related import estimated_stars

    stars = estimated_stars(actor=actor, resource=resource)
    return "" if stars is None else estimate_text(stars)
