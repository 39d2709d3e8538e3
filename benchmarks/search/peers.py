"""Whoosh's own searcher and tantivy, each on an index of its own making.

Both are given text and queries that our analyser has already cut, so that they find the same words. That
work is left out of their times. Neither is asked for proximity or feedback.
"""

from collections.abc import Iterable
from pathlib import Path

import tantivy
from whoosh import analysis, fields, index, query, sorting

from search import analyser, chinese
from search.engine.documents import Document
from search.engine.query import Query

FACETS = ("type", "subject", "level")
TEXTS = ("text", "characters")

Answer = tuple[int, list[dict[int, int]]]  # the total and the counts of each facet


def analysed(document: Document) -> dict[str, str]:
    """Words in one field; Chinese characters, for phrases and one-character queries, in another."""
    text = "\n".join(
        [document.title, *document.labels, document.description, *(t for _, t in document.pages)]
    )
    words: list[str] = []
    characters: list[str] = []
    for piece in analyser.pieces(text):
        if analyser.is_chinese(piece):
            characters += piece
            for word in chinese.chinese_words(piece):
                words += [word, *(inner for _, inner in chinese.inner_words(word))] * (len(word) > 1)
        else:
            words += [term for _, term in analyser.parts(piece)]
    return {"text": " ".join(words), "characters": " ".join(characters)}


def clauses(parsed: Query) -> tuple[list[tuple[str, list[str]]], bool]:
    """Each clause's field and terms, and whether all are needed. Otherwise any two are."""
    phrases = [
        [term for term, _ in phrase] for phrase in parsed.phrases or [w.phrase for w in parsed.counted]
    ]
    fielded = [(TEXTS[len(terms[0]) == 1 and analyser.is_chinese(terms[0])], terms) for terms in phrases]
    return fielded, len(fielded) <= 2


class Tantivy:
    def __init__(self, folder: Path) -> None:
        opened = tantivy.Index.open(str(folder))
        self.schema, self.searcher = opened.schema, opened.searcher()

    @staticmethod
    def build(folder: Path, documents: Iterable[tuple[Document, dict[str, str]]]) -> None:
        schema = tantivy.SchemaBuilder()
        for name in TEXTS:
            schema.add_text_field(name, tokenizer_name="whitespace")
        for name in (*FACETS, "audience"):
            schema.add_integer_field(name, indexed=True, fast=True)
        writer = tantivy.Index(schema.build(), str(folder)).writer(1_000_000_000, 1)
        for document, texts in documents:
            writer.add_document(tantivy.Document(**texts, **document.values))
        writer.commit()
        writer.wait_merging_threads()

    def search(self, parsed: Query, audiences: list[int]) -> Answer:
        make, must, should = tantivy.Query, tantivy.Occur.Must, tantivy.Occur.Should
        fielded, needs_all = clauses(parsed)
        words = [
            make.phrase_query(self.schema, name, terms)
            if len(terms) > 1
            else make.term_query(self.schema, name, terms[0], "freq")
            for name, terms in fielded
        ]
        if not needs_all:
            words = [make.boolean_query([(should, word) for word in words], minimum_number_should_match=2)]
        visible = make.boolean_query(
            [(should, make.term_query(self.schema, "audience", a)) for a in audiences]
        )
        whole = make.boolean_query([(must, part) for part in (*words, make.const_score_query(visible, 0))])
        # The total comes with the facets, which leaves the search free to skip rows.
        self.searcher.search(whole, 20, count=False)
        found = self.searcher.aggregate(whole, {n: {"terms": {"field": n, "size": 1000}} for n in FACETS})
        counts = [{int(b["key"]): b["doc_count"] for b in found[name]["buckets"]} for name in FACETS]
        return sum(counts[0].values()), counts


class Whoosh:
    def __init__(self, folder: Path) -> None:
        self.searcher = index.open_dir(str(folder)).searcher()
        self._visible: dict[tuple[int, ...], set[int]] = {}

    @staticmethod
    def build(folder: Path, documents: Iterable[tuple[Document, dict[str, str]]]) -> None:
        schema = fields.Schema(
            **{name: fields.TEXT(analysis.SpaceSeparatedTokenizer()) for name in TEXTS},
            **{name: fields.NUMERIC(sortable=True, shift_step=0) for name in (*FACETS, "audience")},
        )
        with index.create_in(str(folder), schema).writer(limitmb=512) as writer:
            for document, texts in documents:
                writer.add_document(**texts, **document.values)

    def search(self, parsed: Query, audiences: list[int]) -> Answer:
        fielded, needs_all = clauses(parsed)
        words = [
            query.Phrase(n, terms) if len(terms) > 1 else query.Term(n, terms[0]) for n, terms in fielded
        ]
        if tuple(audiences) not in self._visible:
            visible = query.Or([query.Term("audience", audience) for audience in audiences])
            self._visible[tuple(audiences)] = set(self.searcher.docs_for_query(visible))
        found = self.searcher.search(
            query.And(words) if needs_all else query.Or(words),  # it ignores a minimum match
            limit=20,
            filter=self._visible[tuple(audiences)],
            groupedby=list(FACETS),
            maptype=sorting.Count,
        )
        counts = [found.groups(name) for name in FACETS]
        return sum(counts[0].values()), counts
