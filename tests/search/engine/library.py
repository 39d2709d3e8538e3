"""A source of documents in memory, with an index that is kept level with it."""

from dataclasses import replace
from itertools import count

import numpy as np

from search.engine.documents import Document
from search.engine.folders import Indexes
from search.engine.keeper import Keeper
from search.engine.matching import match
from search.engine.query import parse
from search.engine.ranking import rank
from search.engine.synonyms import Synonyms, sides, starter_rules

STARTER = Synonyms(map(sides, starter_rules()))


class Library:
    def __init__(self, root, *documents):
        self.held, self.changed, self.hidden = {}, set(), set()
        self._stamps = count(1)
        self.indexes = Indexes(root)
        self.keeper = Keeper(self.indexes, self)
        for id_, document in enumerate(documents, 1):
            self.put(Document(id_, document) if isinstance(document, str) else replace(document, id=id_))
        self.catch_up()

    def put(self, document):
        self.held[document.id] = replace(document, stamp=next(self._stamps))
        self.changed.add(document.id)

    def catch_up(self):
        while self.keeper.step():
            pass

    def is_in_doubt(self):
        return False

    def stamps(self):
        return {id_: document.stamp for id_, document in self.held.items()}

    def changes(self):
        changed, self.changed = self.changed, set()
        return changed

    def count(self):
        return len(self.held)

    def documents(self, ids):
        return (self.held[id_] for id_ in ids if id_ in self.held)

    def titles(self, ids):
        return {id_: self.held[id_].title for id_ in ids}

    def view(self):
        snapshot = self.indexes.snapshot()
        return snapshot, snapshot.live & ~np.isin(snapshot.ids, list(self.hidden))

    def match(self, text):
        snapshot, allowed = self.view()
        return match(snapshot, parse(text, STARTER), allowed)

    def ids(self, text, openers=None):
        snapshot, _ = self.view()
        return snapshot.ids[rank(snapshot, self.match(text), 5000, openers)].tolist()

    def find(self, text):
        return [self.held[id_].title for id_ in self.ids(text)]
