"""Estimates of a student's stars, from a taste that is worked out once and kept while it holds."""

from collections.abc import Mapping, Sequence

from accounts.models import User
from portal.core.outages import in_passing
from recommender.models import Taste
from recommender.selectors.model_picks import LEAST_RATINGS, Batch
from recommender.selectors.situations import situations_of
from recommender.selectors.tastes import TasteState, as_parts, estimate_from, taste_states
from recommender.selectors.trained import Trained


def stars_for(user: User, trained: Trained, number: int) -> float | None:
    """For a resource that the run learnt from. None if they have rated it, or too little else."""
    states = taste_states([user.pk], trained.key)
    state = states.get(user.pk)
    if not state or len(state.rated) < LEAST_RATINGS or trained.numbering.resources[number] in state.rated:
        return None
    if (parts := state.parts) is None:
        tastes = tastes_of(Batch(trained, situations_of([user])), states)
        parts = tastes[0].parts
        with in_passing():
            store_tastes(tastes)
    return estimate_from(parts, trained.stars, number) if parts else None


def tastes_of(batch: Batch, states: Mapping[int, TasteState]) -> list[Taste]:
    """Read `states` first: a taste may then be newer than its stamp says, but never older."""
    return [
        Taste(
            user_id=pk,
            stamp=states[pk].stamp,
            parts=as_parts(batch.raters, place) if batch.has_rated[place] else {},
        )
        for place, pk in enumerate(situation.user.pk for situation in batch.situations)
        if pk in states and len(states[pk].rated) >= LEAST_RATINGS
    ]


def store_tastes(tastes: Sequence[Taste]) -> None:
    Taste.objects.bulk_create(
        tastes, update_conflicts=True, unique_fields=["user"], update_fields=["stamp", "parts"]
    )
