"""The synonyms and the subject tree as search uses them. They are read at every request, and built once."""

from functools import lru_cache

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.actors import Actor, require
from accounts.models import Permission
from portal.core.errors import NotFound
from portal.core.prepared import prepared
from resources.selectors.subjects import SubjectTree, subject_tree
from search.engine.synonyms import Synonyms, sides
from search.models import SynonymRule


def vocabulary() -> tuple[Synonyms, SubjectTree]:
    tree = subject_tree()
    return _synonyms(tuple(_rules()), tree), tree


@prepared
def _rules() -> QuerySet[SynonymRule, str]:
    return SynonymRule.objects.values_list("text", flat=True)


@lru_cache(maxsize=1)
def _synonyms(rules: tuple[str, ...], tree: SubjectTree) -> Synonyms:
    """A subject's two names are synonyms of each other."""
    names = [
        [subject.name, subject.name_zh] for _pk, subject in sorted(tree.by_id.items()) if subject.name_zh
    ]
    return Synonyms([*map(sides, rules), *zip(names, names, strict=True)])


def synonym_rules(actor: Actor, matching: str = "") -> QuerySet[SynonymRule]:
    require(actor, Permission.MANAGE_PORTAL)
    return SynonymRule.objects.filter(text__icontains=matching.strip())


def get_synonym_rule(actor: Actor, rule_id: int) -> SynonymRule:
    if rule := synonym_rules(actor).filter(pk=rule_id).first():
        return rule
    raise NotFound(_("These synonyms are no longer in the list."))
