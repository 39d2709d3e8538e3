"""The formulas of docs/search.md, against figures worked out by hand."""

import math

import pytest

from search.engine.documents import Document
from tests.search.engine.library import Library


def test_scores_are_bm25f_with_a_bonus_for_the_title(tmp_path):
    texts = [("heat", "heat light light"), ("notes", "heat"), ("sound waves", "light sound")]
    library = Library(tmp_path, *(Document(0, *text) for text in texts))
    idf = math.log(1 + (3 - 2 + 0.5) / (2 + 0.5))
    # Titles have 4/3 words on average, and descriptions 2.
    first = 1.5 / (0.5 + 0.5 * 1 / (4 / 3)) + 1 / (0.25 + 0.75 * 3 / 2)
    second = 1 / (0.25 + 0.75 * 1 / 2)
    expected = {1: idf * (first * 2.5 / (first + 1.5) + 1), 2: idf * second * 2.5 / (second + 1.5)}
    matches, (snapshot, _) = library.match("heat"), library.view()
    assert dict(zip(snapshot.ids[matches.rows], matches.scores, strict=True)) == pytest.approx(
        expected, abs=1e-4
    )


def test_of_three_words_a_hit_needs_two_fifths_of_their_rarity_and_of_six_a_fifth(tmp_path):
    rare = ["quartz", "zircon", "flint", "gypsum", "topaz"]
    library = Library(tmp_path, *rare, *["rock"] * 8, "rock quartz crystal", "other", "another")
    # Among 16, a word in one resource is worth 5 bits, in two 4, and in nine 1.
    assert set(library.find("rock quartz zircon")) == {"quartz", "zircon", "rock quartz crystal"}
    assert set(library.find("rock quartz zircon flint")) == {"zircon", "flint", "rock quartz crystal"}
    assert set(library.find(" ".join(["rock", *rare]))) == {*rare[1:], "rock quartz crystal"}
