"""What a resource's own page recommends."""

from accounts.actors import Actor, active_user
from recommender.engine.data import NONE
from recommender.models import Shelf
from recommender.selectors.columns import numbers
from recommender.selectors.model_picks import LEAST_RATINGS
from recommender.selectors.trained import Trained
from recommender.services.impressions import record_impressions
from recommender.services.serving import models_at_hand
from recommender.services.tastes import stars_for
from resources.models import Resource
from resources.selectors.cards import cards
from resources.selectors.masks import visible_among

LEAST_LIKENESS = 0.05  # a smaller cosine is a stray word in common


def show_similar(*, actor: Actor, resource: Resource, most: int) -> list[Resource]:
    """For a resource that `get_resource` has let the actor open."""
    if not (found := _placed(resource)):
        return []
    (trained, number), user = found, active_user(actor)
    content, ids = trained.daily.content, trained.numbering.resources
    similar = cards(actor, ids[content.similar(number, most, visible_among(actor, ids), LEAST_LIKENESS)])
    if user:
        record_impressions(
            actor=user, shown=[(Shelf.SIMILAR, other.pk) for other in similar if not other.entry]
        )
    return similar


def estimated_stars(*, actor: Actor, resource: Resource) -> float | None:
    """What the actor would give it, where both have enough ratings to go by and they have not rated it."""
    user = active_user(actor)
    if not user or resource.rating_count < LEAST_RATINGS or resource.owner_id == user.pk:
        return None
    if not (found := _placed(resource)):
        return None
    trained, number = found
    return stars_for(user, trained, number) if number < trained.n_learnt else None


def _placed(resource: Resource) -> tuple[Trained, int] | None:
    trained = models_at_hand()
    number = int(numbers(trained.numbering.resources, [resource.pk])[0]) if trained else NONE
    return (trained, number) if trained and number != NONE else None
