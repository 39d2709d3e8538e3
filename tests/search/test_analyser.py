import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.analyser import content_words, fold


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The learning of graphs", ["learn", "graph"]),
        ("C, C++, C#, F# and R", ["c", "c++", "c#", "f#", "r"]),
        ("C/C++11", ["c", "c++", "11"]),
        (".NET, ASP.NET, 学.NET, a net", [".net", "asp", ".net", "学", ".net", "net"]),
        ("example.net", ["exampl", "net"]),
        ("IT is what it is", ["IT"]),
        ("Bayes's rule isn't Java™", ["bay", "rule", "java"]),
        ("数据结构", ["数据结构", "数据", "结构"]),
        ("C语言的树", ["c", "语言", "树"]),
    ],
)
def test_content_words_keep_technical_terms_and_drop_stop_words(text, words):
    assert content_words(text) == words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("機器學習", "机器学习"),
        ("Ｐｙｔｈｏｎ", "python"),
        ("café", "cafe"),
        ("cafe\u0301", "CAFE"),
        ("CS101", "cs 101"),
        ("vuejs", "Vue.js"),
        ("ﬁle", "files"),
    ],
)
def test_ways_of_writing_a_word_give_the_same_terms(one, other):
    assert content_words(one) == content_words(other) != []


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(st.characters()))
def test_any_text_gives_short_terms_that_can_be_stored(text):
    fold(text).encode()
    assert all(0 < len(word.encode()) <= 160 and " " not in word for word in content_words(text))
