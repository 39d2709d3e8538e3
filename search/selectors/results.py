"""One search: its hits in order, its facets and its correction."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np
from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts.actors import Actor
from resources.selectors.browsing import Sort, in_order
from search.engine.corrections import correct
from search.engine.facets import narrow
from search.engine.matching import match
from search.engine.query import parse
from search.engine.ranking import best, rank
from search.engine.terms import KEY, Ints, in_a_row
from search.selectors import facets
from search.selectors.hits import Hit, hits_of
from search.selectors.insights import openers_after
from search.selectors.scope import scope_of
from search.selectors.source import tag_key
from search.selectors.vocabulary import vocabulary


class Order(models.TextChoices):
    RELEVANCE = "relevance", _("Best match")
    DATE = "date", _("Newest")
    RATING = "rating", _("Best rated")


@dataclass(frozen=True)
class Search:
    text: str = ""
    tag: str = ""
    order: str = Order.RELEVANCE
    chosen: Mapping[str, Sequence[str | int]] = field(default_factory=dict)  # values, by facet

    @property
    def is_filtered(self) -> bool:
        return bool(self.tag or any(self.chosen.values()))

    @property
    def is_plain(self) -> bool:
        return not self.is_filtered and self.order == Order.RELEVANCE


class Results:
    """A slice of it is a list of hits, so that a paginator can take it."""

    def __init__(self, actor: Actor, search: Search) -> None:
        self.scope = scope_of(actor)
        self._synonyms, self._tree = vocabulary()
        self._answer(search)

    def respelled(self, text: str) -> Results:
        """The same search with other words."""
        other = copy(self)
        other._answer(replace(self.search, text=text))
        return other

    def _answer(self, search: Search) -> None:
        self.search = search
        actor, snapshot, allowed = self.scope.actor, self.scope.snapshot, self.scope.allowed
        self.query = parse(search.text, self._synonyms)
        if search.tag:
            allowed = allowed & snapshot.mask(snapshot.rows_with(in_a_row([KEY + tag_key(search.tag)])))
        if not (self.query.words or self.query.excluded or search.text.strip() in ("", "*")):
            allowed = np.zeros_like(allowed)  # only punctuation, which no resource is found by
        matches = match(snapshot, self.query, allowed)
        self.is_answered = len(matches.rows) > 0 and not matches.is_partial
        self.matches, self._counts = narrow(snapshot, matches, facets.codes(actor, search.chosen, self._tree))

    def __len__(self) -> int:
        return len(self.matches.rows)

    def __getitem__(self, span: slice) -> list[Hit]:
        return hits_of(self.scope, self.matches, self.rows(span.stop)[span])

    def rows(self, count: int) -> Ints:
        """The first rows of the index, in the order asked for."""
        snapshot, rows = self.scope.snapshot, self.matches.rows
        if not len(rows):
            return rows
        if self.search.order == Order.RATING:
            return self._by_rating(count)
        if self.search.order == Order.DATE or not self.query.words:
            return rows[best(snapshot.column("date")[rows], rows, snapshot.ids, count)]
        return rank(snapshot, self.matches, count, openers_after(self.query))

    def _by_rating(self, count: int) -> Ints:
        rows = self.matches.rows
        ids = self.scope.snapshot.ids[rows]
        first = np.array(in_order(ids, Sort.RATING, slice(count)), np.int64)
        by_id = ids.argsort()
        return rows[by_id[ids.searchsorted(first, sorter=by_id)]]

    @property
    def facets(self) -> dict[str, facets.Facet]:
        return facets.described(self._counts, self.search.chosen, self._tree)

    @property
    def correction(self) -> str | None:
        scope = self.scope
        return correct(scope.snapshot, self.search.text, self.query, scope.allowed, scope.titles)

    @property
    def is_partial(self) -> bool:
        return self.matches.is_partial
