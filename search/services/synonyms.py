from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor
from portal.core import audit
from portal.core.errors import Invalid
from portal.core.validation import validate
from search.analyser import atoms
from search.engine.synonyms import sides
from search.models import SynonymRule
from search.selectors.vocabulary import get_synonym_rule, synonym_rules


@transaction.atomic
def save_synonyms(*, actor: Actor, text: str, rule_id: int | None = None) -> SynonymRule:
    """Add a rule, or change the one given. The next search uses it."""
    rules = synonym_rules(actor)
    rule = SynonymRule() if rule_id is None else get_synonym_rule(actor, rule_id)
    rule.text = " ".join(text.split())
    asked, sought = ({tuple(atoms(expression)) for expression in side} - {()} for side in sides(rule.text))
    if not asked or not sought or len(asked | sought) < 2:
        raise Invalid(
            _("Give at least two different expressions, with a comma or => between them."), field="text"
        )
    if rules.filter(text=rule.text).exclude(pk=rule.pk).exists():
        raise Invalid(_("These synonyms are already in the list."), field="text")
    validate(rule)
    rule.save()
    audit.record(actor, "synonyms.saved", rule)
    return rule


@transaction.atomic
def delete_synonyms(*, actor: Actor, rule_id: int) -> SynonymRule:
    rule = get_synonym_rule(actor, rule_id)
    audit.record(actor, "synonyms.deleted", rule)
    rule.delete()
    return rule
