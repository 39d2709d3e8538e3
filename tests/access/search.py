from search.models import SynonymRule
from tests.access.rules import ADMIN, ANYONE, READERS, SECRET, SIGNED_IN, Rule
from tests.search.indexing import catch_up


def typed(text):
    def data(world):
        if not hasattr(world, "is_indexed"):
            world.is_indexed = catch_up()
        return {"q": text}

    return data


def rule(world):
    return [SynonymRule.objects.create(text="sofa, couch").pk]


def words(world):
    return {"text": "lift, elevator"}


def choice(world):
    return {"q": "solutions", "resource": world.resource.pk}


SEES_IT = READERS - {"admin"}

RULES = [
    Rule("search:results", ANYONE, data=typed("solutions")),
    Rule("search:suggest", ANYONE, data=typed(SECRET[:4])),
    Rule("recommender:topics", ANYONE, data=typed("solutions")),
    Rule("search:chosen", SEES_IT, "post", data=choice),
    Rule("search:insights", ADMIN),
    Rule("search:synonyms", ADMIN),
    Rule("search:synonyms", ADMIN, "post", data=words),
    Rule("search:edit_synonyms", ADMIN, "post", args=rule, data=words),
    Rule("search:delete_synonyms", ADMIN, "post", args=rule),
    Rule("api:search", SIGNED_IN, data=typed("solutions")),
    Rule("api:search_suggest", SIGNED_IN, data=typed(SECRET[:4])),
    Rule("api:search_topics", SIGNED_IN, data=typed("solutions")),
    Rule("api:search_choices", SEES_IT, "post", data=choice),
    Rule("api:search_insights", ADMIN),
    Rule("api:synonyms", ADMIN),
    Rule("api:synonyms", ADMIN, "post", data=words),
    Rule("api:synonym_rule", ADMIN, "put", args=rule, data=words),
    Rule("api:synonym_rule", ADMIN, "delete", args=rule),
]
