from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor, require
from accounts.models import Permission
from portal.core import audit
from portal.core.errors import Invalid
from recommender.engine.ahp import weigh
from recommender.models import Comparisons


@transaction.atomic
def set_comparisons(*, actor: Actor, values: Sequence[float]) -> None:
    """One for each of `ahp.PAIRS`. The models become stale, and are trained again with the new weights."""
    require(actor, Permission.MANAGE_PORTAL)
    weighing = weigh(values)
    if not weighing.consistent:
        message = _("These comparisons contradict each other, so they were not saved.")
        raise Invalid(message)
    Comparisons(pk=1, values=list(values)).save()
    audit.record(actor, "behaviours.weighed", weights=[round(weight, 3) for weight in weighing.weights])
