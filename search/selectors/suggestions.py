from dataclasses import dataclass

from accounts.actors import Actor
from search.engine.completions import completed, titled_like
from search.engine.matching import match
from search.engine.query import LONGEST_QUERY, parse
from search.engine.ranking import rank
from search.selectors.scope import scope_of
from search.selectors.vocabulary import vocabulary

MOST_WORDS, MOST_TITLES, TITLES_READ = 3, 6, 40


@dataclass(frozen=True)
class Suggestion:
    title: str
    id: int | None = None  # of the resource with this title; None for words to search for


def suggestions(actor: Actor, text: str) -> list[Suggestion]:
    """Ways to finish the last word, then titles that start so or, failing those, the best hits."""
    text, scope = text[:LONGEST_QUERY], scope_of(actor)
    ids = scope.snapshot.ids[titled_like(scope.snapshot, text, scope.allowed, TITLES_READ)].tolist()
    if not ids:
        matches = match(scope.snapshot, parse(text, vocabulary()[0]), scope.allowed)
        if matches.words and not matches.is_partial:
            ids = scope.snapshot.ids[rank(scope.snapshot, matches, MOST_TITLES)].tolist()
    titles = scope.titles(ids)
    first_with = {titles[pk]: pk for pk in reversed(ids) if pk in titles}
    named = [Suggestion(titles[pk], pk) for pk in ids if first_with.get(titles.get(pk, "")) == pk]
    return [*map(Suggestion, completed(text, titles.values(), MOST_WORDS)), *named[:MOST_TITLES]]
