from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from recommender.engine.content import ALPHA, LEAST_INTEREST, MEMORY, Content
from recommender.engine.data import DAY
from recommender.engine.lists import recommend
from recommender.engine.model import Cause, Reason, Settings
from tests.recommender.engine.datasets import START, dataset

TERMS = np.array(
    [[2, 1, 0, 0, 0, 0], [1, 0, 3, 0, 0, 0], [1, 1, 1, 0, 0, 0], [0, 0, 0, 2, 1, 0], [0, 0, 1, 1, 0, 0]],
    float,
)
SUBJECT = np.array([0, 0, 0, 1, 1])
AGES = np.array([90.0, 60, 30, 10, 0])
EVERYTHING = np.ones((1, 5), bool)


def shelf(events=(), subjects=(0, 0), goals=(0,) * 6, enrolled=(0,) * 5):
    data = dataset(1, 5, events=events)
    said = {"subjects": subjects, "goals": goals, "enrolled": enrolled}
    return replace(
        data,
        catalogue=replace(
            data.catalogue, terms=csr_array(TERMS), subject=SUBJECT, published=START - AGES * DAY
        ),
        profiles=replace(
            data.profiles, **{name: csr_array(np.array([row], float)) for name, row in said.items()}
        ),
    )


def fitted(data):
    return Content.fit(data, Settings()), data.students(np.array([0]))


def unit(vector):
    return vector / np.linalg.norm(vector)


def test_scores_follow_the_literal_formula():
    goal = np.array([0, 1, 0, 0, 2, 1])
    model, student = fitted(shelf([(0, 3), (0, 0)], subjects=(0, 1), goals=goal, enrolled=(0, 1, 0, 0, 0)))
    idf = np.log((2 + 5) / (1 + (TERMS > 0).sum(axis=0)))
    *vectors, goal = (
        unit(np.array([1 + np.log(n) if n else 0 for n in row]) * idf) for row in [*TERMS, goal]
    )
    centres = [unit(sum(vectors[:3])), unit(sum(vectors[3:]))]
    interest = unit(unit(MEMORY * vectors[3] + vectors[0]) + vectors[1] + centres[1] + goal)
    shares = np.array([1 / (1 + MEMORY) + 1, MEMORY / (1 + MEMORY) + 1])
    cosines = np.array([vector @ centres[subject] for vector, subject in zip(vectors, SUBJECT, strict=True)])
    for resource, subject in enumerate(SUBJECT):
        liking = LEAST_INTEREST + (1 - LEAST_INTEREST) * shares[subject] / shares.max()
        belonging = min(1, cosines[resource] / cosines[subject == SUBJECT].mean())
        literal = ALPHA * (vectors[resource] @ interest) * liking * belonging
        literal += (1 - ALPHA) * 0.5 ** (AGES[resource] / 30)
        assert model.score(student, EVERYTHING)[0, resource] == pytest.approx(literal, abs=1e-6)


@pytest.mark.parametrize(
    ("known", "best", "reason"),
    [
        ({"events": [(0, 0)]}, {2}, Reason(Cause.SIMILAR, 0)),
        ({"goals": (0, 0, 0, 0, 1, 0)}, {3}, Reason(Cause.GOAL)),
        ({"subjects": (0, 1)}, {3, 4}, Reason(Cause.SUBJECT)),
        ({"enrolled": (0, 1, 0, 0, 0)}, {1}, Reason(Cause.COURSE)),
        ({}, {4}, Reason(Cause.NEW)),
    ],
)
def test_each_source_of_interest_leads_the_list_and_is_given_as_its_reason(known, best, reason):
    model, student = fitted(shelf(**known))
    first = recommend(model, student, 1)[0]
    assert first[0] in best
    assert model.reasons(student, first) == [reason]


def test_similar_resources_share_words_and_are_allowed():
    model, _ = fitted(shelf())
    assert model.similar(0, 5, np.ones(5, bool)).tolist() == [2, 1]
    assert model.similar(0, 5, np.arange(5) != 2).tolist() == [1]


def test_an_upload_with_a_word_and_a_subject_never_seen_is_found_without_retraining():
    data = shelf(goals=(0, 0, 0, 0, 0, 1))
    model, student = fitted(data)
    upload = replace(
        data.catalogue.take(np.array([0])), terms=csr_array([[0, 0, 0, 0, 1.0, 2]]), subject=np.array([7])
    )
    model = model.with_uploads(upload)
    assert recommend(model, student, 1).tolist() == [[5]]
    assert model.similar(5, 3, np.ones(6, bool)).tolist() == [3]
    assert (model.match(data.profiles.goals, np.array([5, 3, 5])) > 0).tolist() == [[True, False, True]]
