"""Learning from searches: what was asked, and what was then opened."""

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, active_user, signed_in
from portal.core.errors import NotFound
from portal.core.outages import in_passing
from portal.core.rates import limit_rate
from portal.core.tallies import add_to
from resources.models import Resource
from search.analyser import fold
from search.engine.query import parse
from search.engine.synonyms import Synonyms
from search.models import LONGEST_KEPT, Choice, SearchTally
from search.selectors.insights import query_key
from search.selectors.results import Results

CHOICES_A_MINUTE = 60


def note_search(*, actor: Actor, results: Results) -> None:
    """Count a signed-in person's search, but not their narrowing or sorting of it."""
    if not active_user(actor) or not results.query.words or not results.search.is_plain:
        return
    text = " ".join(fold(results.search.text).split())[:LONGEST_KEPT]
    day, missed = timezone.localdate(), int(not len(results) or results.is_partial)
    with in_passing(patience=0.025):
        add_to(SearchTally, ["day", "text"], [{"day": day, "text": text, "searches": 1, "misses": missed}])


def note_choice(*, actor: Actor, text: str, resource_id: int) -> None:
    user = signed_in(actor)
    limit_rate("search-choice", user.pk, most=CHOICES_A_MINUTE)
    resource = Resource.objects.visible_to(user).filter(pk=resource_id).only("owner").first()
    if resource is None:
        raise NotFound(_("There is no such resource."))
    if resource.owner_id != user.pk and (query := parse(text, Synonyms())).words:
        choice = Choice(query=query_key(query), resource=resource, user=user)
        with in_passing():
            Choice.objects.bulk_create([choice], ignore_conflicts=True)
