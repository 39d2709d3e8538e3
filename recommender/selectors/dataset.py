"""The portal's own data as the engine's data set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from django.utils import timezone

from accounts.actors import Actor, require_system
from accounts.models import Membership, User
from recommender.engine.ahp import DEFAULT_COMPARISONS, weigh
from recommender.engine.data import NONE, Bools, Dataset, Memberships
from recommender.engine.model import Settings
from recommender.models import Comparisons
from recommender.selectors.activity import People, major_key
from recommender.selectors.catalogue import catalogue_of
from recommender.selectors.columns import Numbering, columns, numbers
from resources.models import Resource

STARS = (1.0, 5.0)


@dataclass(frozen=True)
class PortalDataset:
    """`data` holds what everyone did, for the screen to read. Train with `settings`, which leave out the discounted."""

    data: Dataset
    numbering: Numbering
    discounted: Bools
    settings: Settings


def portal_dataset(
    actor: Actor, *, text: bool = True, majors: Sequence[str] = (), last_resource: int | None = None
) -> PortalDataset:
    """With `text=False` no resource's text is analysed. `majors` are an earlier run's, which keep their numbers."""
    require_system(actor)
    users = columns(User.objects.order_by("pk"), "pk")[0].astype(np.int64)
    wanted = (
        Resource.objects.all() if last_resource is None else Resource.objects.filter(pk__lte=last_resource)
    )
    resources, catalogue = catalogue_of(wanted, users, text=text)
    named = set(map(major_key, User.objects.values_list("major", flat=True).distinct()))
    numbering = Numbering(users, resources, [*majors, *sorted(named - {"", *majors})])
    people = People(users, numbering, is_everyone=True)
    groups, members = columns(Membership.objects.all(), "group", "user")
    memberships = Memberships(np.unique(groups, return_inverse=True)[1], numbers(users, members))
    data = Dataset(
        catalogue,
        people.profiles(),
        people.events(),
        people.ratings(),
        people.trust(),
        memberships.take(memberships.user != NONE),
        STARS,
    )
    # An import adds resources long after the activity that it brings, and they are not new for that.
    np.fmin.at(catalogue.published, data.events.resource, data.events.time)
    weights = weigh(behaviour_comparisons()).weights
    settings = Settings(now=timezone.now().timestamp(), behaviour_weights=weights)
    return with_present_discounts(PortalDataset(data, numbering, np.zeros(len(users), bool), settings))


def with_present_discounts(portal: PortalDataset) -> PortalDataset:
    discounted = np.isin(portal.numbering.users, columns(User.objects.filter(is_discounted=True), "pk"))
    return replace(
        portal, discounted=discounted, settings=replace(portal.settings, suspicion=1.0 * discounted)
    )


def behaviour_comparisons() -> Sequence[float]:
    return Comparisons.objects.values_list("values", flat=True).first() or DEFAULT_COMPARISONS
