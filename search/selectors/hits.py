"""A page of results: each resource's card, with the passage that answers the query."""

from dataclasses import dataclass

import numpy as np
from django.db.models import F, QuerySet

from portal.core.prepared import prepared
from resources.formats.contents import MOST_PAGES
from resources.formats.kinds import Kind
from resources.models import Resource, TextPage
from resources.selectors.cards import with_entries
from search.engine.documents import BODY, DESCRIPTION, LONGEST_PASSAGE, readable
from search.engine.matching import Matches
from search.engine.snippets import Highlighter, Marked, best_passages
from search.engine.terms import Ints
from search.selectors.scope import Scope

PAGES_A_FILE = MOST_PAGES + 1


@dataclass(frozen=True)
class Hit:
    resource: Resource
    title: Marked
    snippet: Marked
    part: int | None  # of the file's text, where the snippet is from it

    @property
    def page(self) -> int | None:
        """The part, where that is a page or a slide that a reader would know by its number."""
        return self.part if self.resource.file and self.resource.file.has_numbered_pages else None

    @property
    def is_slide(self) -> bool:
        return bool(self.resource.file and self.resource.file.kind == Kind.SLIDES)

    @property
    def link(self) -> str:
        return self.resource.get_absolute_url() + (f"?page={self.part}" if self.part else "")


def hits_of(scope: Scope, matches: Matches, rows: Ints) -> list[Hit]:
    """Text comes from the database, so a snippet never shows what has since been taken out."""
    cards = scope.cards(rows)
    resources = with_entries(scope.actor, cards.values())
    passages = dict(
        zip(resources, best_passages(scope.snapshot, matches, np.array(list(cards))), strict=True)
    )
    texts = _texts({resource: page for resource, (page, _) in passages.items()})
    highlighter, hits = Highlighter(matches.query), []
    for resource in resources:
        page, start = passages[resource]
        passage = readable(page, texts.get(resource.pk, "")[start : start + LONGEST_PASSAGE])
        snippet = highlighter.snippet(passage)
        is_answer = any(is_match for _, is_match in snippet)
        if not is_answer and resource.summary:
            snippet = [(resource.summary, False)]
        hits.append(
            Hit(
                resource, highlighter.whole(resource.title), snippet, page if page > 0 and is_answer else None
            )
        )
    return hits


def _texts(pages: dict[Resource, int]) -> dict[int, str]:
    """By resource id. Three queries at most."""
    texts: dict[int, str] = {}
    for number in (DESCRIPTION, BODY):
        if wanted := [resource.pk for resource, page in pages.items() if page == number]:
            texts.update(_own_texts(wanted, number == BODY))
    in_files = {resource.pk: (resource.file_id or 0, page) for resource, page in pages.items() if page > 0}
    if in_files:
        keys = [file * PAGES_A_FILE + page for file, page in in_files.values()]
        files, numbers = map(list, zip(*in_files.values(), strict=True))
        found = {(file, page): text for file, page, text in _pages(files, numbers, keys)}
        texts.update({pk: found[key] for pk, key in in_files.items() if key in found})
    return texts


@prepared
def _own_texts(ids: list[int], is_body: bool) -> QuerySet[Resource, tuple[int, str]]:
    return Resource.objects.filter(pk__in=ids).values_list("pk", "body" if is_body else "description")


@prepared
def _pages(
    file_ids: list[int], numbers: list[int], keys: list[int]
) -> QuerySet[TextPage, tuple[int, int, str]]:
    """A key is a file and a page in one number, since a list holds numbers only. The others lead the index."""
    keyed = TextPage.objects.alias(key=F("file") * PAGES_A_FILE + F("number"))
    return (
        keyed.filter(file__in=file_ids, number__in=numbers, key__in=keys)
        .order_by()
        .values_list("file", "number", "text")
    )
