"""The synonyms and the subject tree as search uses them. They are read at every request, and built once."""

from functools import lru_cache

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.actors import Actor, require
from accounts.models import Permission
from portal.core.errors import NotFound
from resources.models import Subject
from resources.selectors.subjects import SubjectTree
from search.engine.synonyms import Synonyms, sides
from search.models import SynonymRule


def vocabulary() -> tuple[Synonyms, SubjectTree]:
    rules = tuple(SynonymRule.objects.values_list("text", flat=True))
    subjects = tuple(Subject.objects.order_by("pk").values_list("pk", "parent", "name", "name_zh"))
    return _built(rules, subjects)


@lru_cache(maxsize=1)
def _built(rules: tuple[str, ...], subjects: tuple[tuple, ...]) -> tuple[Synonyms, SubjectTree]:
    """A subject's two names are synonyms of each other."""
    names = [([name, name_zh], [name, name_zh]) for _, _, name, name_zh in subjects if name_zh]
    return Synonyms([*map(sides, rules), *names]), SubjectTree()


def synonym_rules(actor: Actor, matching: str = "") -> QuerySet[SynonymRule]:
    require(actor, Permission.MANAGE_PORTAL)
    return SynonymRule.objects.filter(text__icontains=matching.strip())


def get_synonym_rule(actor: Actor, rule_id: int) -> SynonymRule:
    if rule := synonym_rules(actor).filter(pk=rule_id).first():
        return rule
    raise NotFound(_("These synonyms are no longer in the list."))
