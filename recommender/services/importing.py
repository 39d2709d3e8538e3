"""Students' chosen subjects and learning goals in bulk. The caller holds the transaction."""

from collections.abc import Mapping, Sequence

from accounts.actors import Actor, require_system
from portal.core.bulk import Tally
from recommender.models import Goal, Preferences


def import_interests(*, actor: Actor, interests: Mapping[int, tuple[Sequence[int], Sequence[str]]]) -> Tally:
    """By user: subjects and goals. They are a starting point, so whoever already has preferences keeps them."""
    require_system(actor)
    settled = {
        *Preferences.objects.values_list("user", flat=True),
        *Goal.objects.values_list("user", flat=True),
    }
    new = {user: wishes for user, wishes in interests.items() if user not in settled}
    Preferences.objects.bulk_create(Preferences(user_id=user) for user in new)
    chosen = Preferences.subjects.through
    chosen.objects.bulk_create(
        chosen(preferences_id=user, subject_id=subject)
        for user, (subjects, _) in new.items()
        for subject in dict.fromkeys(subjects)
    )
    Goal.objects.bulk_create(
        Goal(user_id=user, text=text) for user, (_, goals) in new.items() for text in goals
    )
    return Tally(len(new))
