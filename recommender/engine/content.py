"""`content`: the text vector model."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.blocks import top_k
from recommender.engine.data import DAY, NONE, Bools, Catalogue, Dataset, Floats, Ints, Students
from recommender.engine.histories import Histories
from recommender.engine.model import Cause, Model, Reason, Settings
from recommender.engine.sparse import (
    dense,
    dense_product,
    entries,
    matrix,
    row_numbers,
    stacked,
    strongest,
    totals_by_code,
    unit_rows,
    with_values,
)

ALPHA = 0.95
HALF_LIFE = 30 * DAY  # of a resource's time importance
MEMORY = 0.85  # the weight of a resource in the history, against the one after it
LEAST_INTEREST = 0.3  # in a subject that the student has shown no interest in
TERMS_KEPT = 64  # of each vector: the rest weigh little, and are the common words that cost the most


@dataclass(frozen=True)
class Shelf:
    """The vectors of some resources, stored both ways round so that either product is quick."""

    by_resource: csr_array
    by_term: csr_array

    @classmethod
    def of(cls, vectors: csr_array) -> Self:
        return cls(vectors, vectors.T.tocsr())


@dataclass(frozen=True)
class Content(Model):
    """α · cos(resource, interest) · interest in its subject · its belonging + (1 − α) · 2^(−age / 30 days).

    The interest vector is the sum of four unit vectors: the history's, the courses', the chosen subjects'
    and the goals'. A resource's belonging is its cosine with its subject's centre, against that subject's
    mean cosine, and at most 1.
    """

    uses_text: ClassVar[bool] = True

    idf: Floats
    shelves: tuple[Shelf, ...]  # those learnt from, then those uploaded since
    centres: csr_array  # subjects × terms
    mean_cosine: Floats  # of each subject's resources with its centre
    subject: Ints
    belonging: Floats
    published: Floats
    now: float

    @classmethod
    def fit(cls, data: Dataset, settings: Settings) -> Self:
        catalogue, n_terms = data.catalogue, data.catalogue.terms.shape[1]
        having = np.bincount(catalogue.terms.indices, minlength=n_terms)
        idf = np.log((2 + len(catalogue)) / (1 + having)).astype(np.float32)
        vectors = _tf_idf(catalogue.terms, idf)
        members = _one_hot(catalogue.subject, catalogue.subject.max(initial=NONE) + 1).T.tocsr()
        centres = unit_rows(strongest(members @ vectors, 4 * TERMS_KEPT))
        cosines = _cosine_with_centre(vectors, catalogue.subject, centres)
        mean_cosine = unit_rows(members, 1) @ cosines
        latest = np.fmax.reduce(np.append(catalogue.published, data.events.time), initial=np.nan)
        return cls(
            n_resources=len(catalogue),
            idf=idf,
            shelves=(Shelf.of(vectors),),
            centres=centres,
            mean_cosine=mean_cosine,
            subject=catalogue.subject,
            belonging=_belonging(cosines, catalogue.subject, mean_cosine),
            published=catalogue.published,
            now=float(latest) if np.isnan(settings.now) else settings.now,
        )

    def with_uploads(self, uploads: Catalogue) -> Self:
        """The model with resources added since it was fitted, which are numbered from `n_resources` on."""
        vectors = _tf_idf(uploads.terms, self.idf)
        cosines = _cosine_with_centre(vectors, uploads.subject, self.centres)
        return replace(
            self,
            n_resources=self.n_resources + len(uploads),
            shelves=(*self.shelves, Shelf.of(vectors)),
            subject=np.append(self.subject, uploads.subject),
            belonging=np.append(self.belonging, _belonging(cosines, uploads.subject, self.mean_cosine)),
            published=np.append(self.published, uploads.published),
            now=float(np.fmax.reduce(uploads.published, initial=self.now)),
        )

    @cached_property
    def n_subjects(self) -> int:
        return int(self.subject.max(initial=NONE)) + 1

    def vectors(self, resources: Ints) -> csr_array:
        """Resources × terms: their TF-IDF vectors, each of length 1 or empty."""
        if len(self.shelves) == 1:
            return self.shelves[0].by_resource[resources]
        ends = np.cumsum([shelf.by_resource.shape[0] for shelf in self.shelves])
        home = np.searchsorted(ends, resources, side="right")
        parts = (
            shelf.by_resource[resources[home == number] - ends[number] + shelf.by_resource.shape[0]]
            for number, shelf in enumerate(self.shelves)
        )
        return stacked(parts, len(self.idf))[np.argsort(np.argsort(home, kind="stable"))]

    def text_vectors(self, terms: csr_array) -> csr_array:
        """The vectors of other texts, such as goals, from their term counts."""
        return _tf_idf(terms, self.idf)

    def blend(self, weights: csr_array) -> csr_array:
        """The unit vector along Σ weight · vector, for each row of weights over resources."""
        weights = strongest(weights, TERMS_KEPT)
        return _weighted_sum(weights, self.vectors(weights.indices))

    def cosines(self, vectors: csr_array) -> Floats:
        """Vectors × resources."""
        parts = [dense_product(vectors, shelf.by_term) for shelf in self.shelves]
        return np.hstack(parts) if len(parts) > 1 else parts[0]

    def cosines_at(self, vectors: csr_array, resources: Ints) -> Floats:
        """Of each vector with the resources in its own row of `resources`."""
        theirs = self.vectors(resources.ravel())
        pair = row_numbers(theirs)
        products = theirs.data * entries(vectors, pair // resources.shape[1], theirs.indices)
        return np.bincount(pair, products, resources.size).astype(np.float32).reshape(resources.shape)

    def match(self, terms: csr_array, resources: Ints) -> Floats:
        """Texts × resources: how well each resource fits each text, such as a goal, from 0 to 1."""
        return _dot(self.text_vectors(terms), self.vectors(resources))

    def likeness(self, some: Ints, others: Ints) -> Floats:
        """The cosine of each of some resources with each of the others."""
        return _dot(self.vectors(some), self.vectors(others))

    def similar(self, resource: int, k: int, allowed: Bools, least: float = 0) -> Ints:
        """Up to k allowed resources whose cosine with this one is above `least`, the most alike first."""
        cosines = self.cosines(self.vectors(np.array([resource])))[0]
        cosines[resource] = 0
        alike = np.flatnonzero(allowed & (cosines > least))
        best = top_k(cosines[None, alike], k)[0]
        return alike[best[best != NONE]]

    def subject_shares(self, weights: csr_array) -> Floats:
        """For each row of weights over resources, each subject's share. The last column is NONE's, and 0."""
        return totals_by_code(unit_rows(weights, 1), self.subject, self.n_subjects)

    def age(self, now: float) -> Floats:
        """Of each resource, in seconds; infinite where unknown."""
        return np.fmin((self.now if np.isnan(now) else now) - self.published, np.inf).clip(0)

    def score(self, students: Students, allowed: Bools) -> Floats:
        history = self._history(students)
        parts = self._interests(students, history).values()
        cosines = self.cosines(unit_rows(sum(parts, csr_array((len(students), len(self.idf))))))
        return self._relevance(students, history) * cosines + self._time_importance(students)

    def reasons(self, student: Students, resources: Ints) -> list[Reason | None]:
        history, vectors = self._history(student), self.vectors(resources)
        parts = self._interests(student, history)
        length = np.linalg.norm(sum(parts.values(), csr_array((1, len(self.idf)))).data) or 1
        relevance = self._relevance(student, history)[0, resources] / length
        shares = [relevance * _dot(part, vectors)[0] for part in parts.values()]
        table = np.array([*shares, self._time_importance(student)[resources]])
        causes = [[*parts, Cause.NEW][best] for best in table.argmax(axis=0)]
        earlier = self.most_alike(history, resources)
        return [
            Reason(cause, source if cause is Cause.SIMILAR else NONE) if share > 0 else None
            for cause, source, share in zip(causes, earlier.tolist(), table.max(axis=0), strict=True)
        ]

    def most_alike(self, history: csr_array, resources: Ints) -> Ints:
        """Which resource of one weighted history adds most to each resource's cosine, or NONE."""
        history = strongest(history, TERMS_KEPT)
        shares = history.data[:, None] * self.likeness(history.indices, resources)
        best = np.vstack([np.zeros(len(resources)), shares]).argmax(axis=0)
        return np.append([NONE], history.indices)[best]

    def _history(self, students: Students) -> csr_array:
        histories = Histories.of(students)
        return histories.matrix(MEMORY**histories.back, self.n_resources)

    def _interests(self, students: Students, history: csr_array) -> dict[Cause, csr_array]:
        profiles = students.profiles
        chosen = profiles.subjects[:, : self.centres.shape[0]]
        return {
            Cause.SIMILAR: self.blend(history),
            Cause.COURSE: self.blend(profiles.enrolled[:, : self.n_resources]),
            Cause.SUBJECT: _weighted_sum(chosen, self.centres[chosen.indices]),
            Cause.GOAL: self.text_vectors(profiles.goals),
        }

    def _relevance(self, students: Students, history: csr_array) -> Floats:
        """α · interest in the subject · belonging. The subject of most interest has 1."""
        profiles = students.profiles
        shares = self.subject_shares(history) + self.subject_shares(profiles.enrolled[:, : self.n_resources])
        shares[:, :-1] += dense(profiles.subjects, shares.shape[1] - 1)
        most = shares.max(axis=1, keepdims=True)
        relative = np.divide(shares, most, out=np.ones_like(shares), where=most > 0)
        return ALPHA * (LEAST_INTEREST + (1 - LEAST_INTEREST) * relative)[:, self.subject] * self.belonging

    def _time_importance(self, students: Students) -> Floats:
        return (1 - ALPHA) * np.exp2(-self.age(students.now) / HALF_LIFE)


def _tf_idf(terms: csr_array, idf: Floats) -> csr_array:
    """(1 + log count) · idf, scaled to length 1."""
    return unit_rows(strongest(with_values(terms, (1 + np.log(terms.data)) * idf[terms.indices]), TERMS_KEPT))


def _weighted_sum(weights: csr_array, vectors: csr_array) -> csr_array:
    """Unit vectors along each row's Σ weight · vector, given the vector of each stored weight."""
    source = row_numbers(vectors)
    shape = weights.shape[0], vectors.shape[1]
    total = matrix(weights.data[source] * vectors.data, row_numbers(weights)[source], vectors.indices, shape)
    return unit_rows(strongest(total, TERMS_KEPT))


def _dot(some: csr_array, others: csr_array) -> Floats:
    """some · othersᵀ over only the terms in use, since a transpose would cost as much as all terms."""
    used, columns = np.unique(others.indices, return_inverse=True)
    narrow = np.zeros((len(used) + 1, others.shape[0]), np.float32)
    narrow[columns, row_numbers(others)] = others.data
    places = np.searchsorted(used, some.indices)
    places[np.append(used, [NONE])[places] != some.indices] = len(used)
    return csr_array((some.data, places, some.indptr), (some.shape[0], len(narrow))) @ narrow


def _one_hot(codes: Ints, width: int) -> csr_array:
    return matrix(1, np.arange(len(codes)), codes, (len(codes), width))


def _cosine_with_centre(vectors: csr_array, subject: Ints, centres: csr_array) -> Floats:
    return vectors.multiply(_one_hot(subject, centres.shape[0]) @ centres).sum(axis=1)


def _belonging(cosines: Floats, subject: Ints, mean_cosine: Floats) -> Floats:
    usual = _one_hot(subject, len(mean_cosine)) @ mean_cosine
    return np.minimum(np.divide(cosines, usual, out=np.ones_like(usual), where=usual > 0), 1)
